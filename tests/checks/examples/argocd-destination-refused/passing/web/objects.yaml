---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: web
data:
  a: b
