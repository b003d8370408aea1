---
group: k8s.cni.cncf.io
crds:
  installedBy: [network-operator]
  fetchChart: {name: network-operator, values: {sriovNetworkOperator: {enabled: true}}}
