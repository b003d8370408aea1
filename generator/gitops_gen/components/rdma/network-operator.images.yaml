---
version: "26.4.1"
values:
  operator.repository: nvcr.io/nvidia/cloud-native
  operator.ofedDriver.initContainer.repository: nvcr.io/nvidia/mellanox
  node-feature-discovery.image.repository: nvcr.io/nvidia/mellanox/node-feature-discovery
  sriov-network-operator.images.operator: nvcr.io/nvidia/mellanox/sriov-network-operator:network-operator-v26.4.1
  sriov-network-operator.images.sriovConfigDaemon: nvcr.io/nvidia/mellanox/sriov-network-operator-config-daemon:network-operator-v26.4.1
  sriov-network-operator.images.sriovCni: nvcr.io/nvidia/mellanox/sriov-cni:network-operator-v26.4.1
  sriov-network-operator.images.ibSriovCni: nvcr.io/nvidia/mellanox/ib-sriov-cni:network-operator-v26.4.1
  sriov-network-operator.images.ovsCni: nvcr.io/nvidia/mellanox/ovs-cni-plugin:network-operator-v26.4.1
  sriov-network-operator.images.rdmaCni: nvcr.io/nvidia/mellanox/rdma-cni:network-operator-v26.4.1
  sriov-network-operator.images.sriovDevicePlugin: nvcr.io/nvidia/mellanox/sriov-network-device-plugin:network-operator-v26.4.1
  sriov-network-operator.images.resourcesInjector: ghcr.io/k8snetworkplumbingwg/network-resources-injector:v1.7.0
  sriov-network-operator.images.webhook: nvcr.io/nvidia/mellanox/sriov-network-operator-webhook:network-operator-v26.4.1
images:
- ghcr.io/k8snetworkplumbingwg/network-resources-injector:v1.7.0
- nvcr.io/nvidia/cloud-native/network-operator:v26.4.1
- nvcr.io/nvidia/mellanox/ib-sriov-cni:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/network-operator-init-container:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/node-feature-discovery:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/ovs-cni-plugin:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/rdma-cni:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/sriov-cni:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/sriov-network-device-plugin:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/sriov-network-operator-config-daemon:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/sriov-network-operator-webhook:network-operator-v26.4.1
- nvcr.io/nvidia/mellanox/sriov-network-operator:network-operator-v26.4.1
