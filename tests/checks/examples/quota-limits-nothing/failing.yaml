---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota
spec:
  hard: {nvidia.com/gpu: 8}
