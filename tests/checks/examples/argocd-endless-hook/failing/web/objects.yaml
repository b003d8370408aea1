---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd.argoproj.io/hook: Sync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: registry.example.org/web:1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: migrated
  annotations:
    argocd.argoproj.io/sync-wave: "1"
data: {version: "1"}
