---
group: node.k8s.io
kinds:
  RuntimeClass:
    scope: Cluster
    fromCharts: {gpu-operator: [nvidia]}
    immutable: [{field: handler}]
