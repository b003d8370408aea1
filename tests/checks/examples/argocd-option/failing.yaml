---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations:
    argocd.argoproj.io/sync-options: prune=false
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
