---
group: apiregistration.k8s.io
kinds:
  APIService:
    scope: Cluster
    references: [{at: spec.service, to: Service}]
