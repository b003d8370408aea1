---
about: The Network Operator's first sync finishes. Its hook keep-ncp needs a CRD of the chart.
fault: true
charts: true
last: true
steps:
- files:
    site.yaml:
      platform: {gpu-operator: {managed: false}, rdma: {}}
      environments: {prod: {pools: {h100: {machine: BM.GPU.H100.8, count: 1}}}}
