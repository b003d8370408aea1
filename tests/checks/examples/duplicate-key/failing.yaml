apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  mode: fast
  mode: slow
