# environment: prod, namespace: vision
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    metadata:
      labels: {app: web}
    spec:
      restartPolicy: Never
      volumes: [{name: home, persistentVolumeClaim: {claimName: hoem}}]
      containers:
      - name: main
        image: registry.example.org/web:1
