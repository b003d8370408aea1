---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  a: b
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  a: c
