---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota
spec:
  hard: {requests.nvidia.com/gpu: 8}
