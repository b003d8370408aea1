---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    metadata:
      labels: {app: web}
      annotations:
        vault.hashicorp.com/agent-inject: "true"
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: registry.example.org/web:1
