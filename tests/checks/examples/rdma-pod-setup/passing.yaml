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
      volumes: [{name: shm, emptyDir: {medium: Memory}}]
      containers:
      - name: main
        image: registry.example.org/web:1
        resources: {limits: {rdma/shared: 1}}
        securityContext: {capabilities: {add: [IPC_LOCK]}}
        volumeMounts: [{name: shm, mountPath: /dev/shm}]
