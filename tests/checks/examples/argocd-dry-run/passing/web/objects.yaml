---
apiVersion: mellanox.com/v1alpha1
kind: NicClusterPolicy
metadata:
  name: nic-cluster-policy
---
apiVersion: nv-ipam.nvidia.com/v1alpha1
kind: IPPool
metadata:
  name: rdma
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  subnet: 192.168.0.0/16
  perNodeBlockSize: 32
