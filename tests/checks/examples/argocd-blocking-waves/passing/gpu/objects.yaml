---
apiVersion: v1
kind: ConfigMap
metadata:
  name: migrated
  annotations:
    argocd.argoproj.io/sync-wave: "0"
data: {version: "1"}
