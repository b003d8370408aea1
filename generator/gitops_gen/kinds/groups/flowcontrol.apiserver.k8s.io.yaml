---
group: flowcontrol.apiserver.k8s.io
kinds:
  FlowSchema PriorityLevelConfiguration: {scope: Cluster}
