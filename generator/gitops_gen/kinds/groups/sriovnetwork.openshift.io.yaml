---
group: sriovnetwork.openshift.io
crds:
  installedBy: [network-operator]
  fetchChart: {name: network-operator, values: {sriovNetworkOperator: {enabled: true}}}
kinds:
  SriovIBNetwork SriovNetwork:
    references: [{at: spec.networkNamespace, to: Namespace, blocksReadiness: false}]
  OVSNetwork SriovIBNetwork SriovNetwork:
    creates:
    - kind: k8s.cni.cncf.io/NetworkAttachmentDefinition
      name: "{metadata.name}"
      namespaceAt: spec.networkNamespace
      exclusive: true
