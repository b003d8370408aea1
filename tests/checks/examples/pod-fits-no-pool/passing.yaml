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
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
      - name: main
        image: registry.example.org/web:1
        resources: {limits: {nvidia.com/gpu: 8}}
