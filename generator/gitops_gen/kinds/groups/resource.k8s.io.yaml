---
group: resource.k8s.io
kinds:
  DeviceClass ResourceSlice:
    scope: Cluster
  ResourceClaim ResourceClaimTemplate:
    immutable: [{field: spec}]
