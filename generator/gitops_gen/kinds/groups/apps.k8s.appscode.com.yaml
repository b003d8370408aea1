---
group: apps.k8s.appscode.com
kinds:
  PlacementPolicy: {scope: Cluster}
