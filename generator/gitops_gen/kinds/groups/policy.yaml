---
group: policy
kinds:
  PodSecurityPolicy: {scope: Cluster}
