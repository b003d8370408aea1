---
group: discovery.k8s.io
kinds:
  EndpointSlice:
    immutable: [{field: addressType}]
