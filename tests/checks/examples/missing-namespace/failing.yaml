# environment: prod, namespace: vision
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: visoin
data:
  a: b
