---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  annotations:
    argocd.argoproj.io/hook: Presync
spec:
  template:
    metadata:
      labels: {app: web}
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: registry.example.org/web:1
