# environment: prod, namespace: vision
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: vision
data:
  a: b
