---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sharing
data:
  any: |
    version: v1
    sharing:
      timeSlicing:
        resources: [{name: nvidia.com/gpu, replicas: 1}]
