---
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetworkNodePolicy
metadata:
  name: h100
spec:
  resourceName: rdma_vf
  nodeSelector: {pool: h100}
  nicSelector: {pfNames: [ens1]}
  numVfs: 1
---
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetwork
metadata:
  name: rdma
spec:
  resourceName: rdma
