---
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetworkNodePolicy
metadata:
  name: h100
spec:
  resourceName: rdma-vf
  nodeSelector: {pool: h100}
  nicSelector: {pfNames: [ens1]}
  numVfs: 1
