---
apiVersion: sriovnetwork.openshift.io/v1
kind: SriovNetwork
metadata:
  name: rdma
spec:
  resourceName: rdma_vf
  metaPlugins: '{"type": "rdma"}, {"type": "sbr"}'
