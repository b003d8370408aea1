---
group: nv-ipam.nvidia.com
crds:
  fetchFiles:
    folder: https://raw.githubusercontent.com/Mellanox/nvidia-k8s-ipam/network-operator-v26.4.1/deploy/crds
    chart: network-operator@26.4.1
    otherVersions: https://raw.githubusercontent.com/Mellanox/nvidia-k8s-ipam/network-operator-v{version}/deploy/crds
