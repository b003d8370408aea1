---
apiVersion: v1
kind: Namespace
metadata:
  name: web
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: web
spec:
  template:
    metadata:
      labels: {app: web}
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: registry.example.org/web:1
        securityContext: {capabilities: {add: [IPC_LOCK]}}
