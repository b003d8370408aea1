---
# The machine catalogue. A site adds to it, or overrides it, under `machines`.
BM.GPU.H100.8:
  cpu: 224
  memory: 2Ti
  gpus: 8
  gpuType: h100
  nodeSelector: {node.kubernetes.io/instance-type: BM.GPU.H100.8}
  taints: [{key: nvidia.com/gpu}]
