---
apiVersion: nv-ipam.nvidia.com/v1alpha1
kind: IPPool
metadata:
  name: rdma
spec:
  subnet: 192.168.0.0/16
  gateway: 10.0.0.1
  perNodeBlockSize: 32
