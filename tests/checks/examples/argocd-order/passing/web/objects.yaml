---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  a: b
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  annotations:
    argocd.argoproj.io/hook: Sync
spec:
  template:
    metadata:
      labels: {app: web}
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: registry.example.org/web:1
        envFrom: [{configMapRef: {name: settings}}]
