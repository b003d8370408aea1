---
version: v26.7.0
values:
  operator.repository: nvcr.io/nvidia
  validator.repository: nvcr.io/nvidia
  driver.repository: nvcr.io/nvidia
  driver.manager.repository: nvcr.io/nvidia/cloud-native
  toolkit.repository: nvcr.io/nvidia/k8s
  devicePlugin.repository: nvcr.io/nvidia
  dcgm.repository: nvcr.io/nvidia/cloud-native
  dcgmExporter.repository: nvcr.io/nvidia/k8s
  gfd.repository: nvcr.io/nvidia
  migManager.repository: nvcr.io/nvidia/cloud-native
  nodeStatusExporter.repository: nvcr.io/nvidia
  gds.repository: nvcr.io/nvidia/cloud-native
  gdrcopy.repository: nvcr.io/nvidia/cloud-native
  ccManager.repository: nvcr.io/nvidia/cloud-native
  node-feature-discovery.image.repository: registry.k8s.io/nfd/node-feature-discovery
images:
- nvcr.io/nvidia/cloud-native/k8s-cc-manager:v0.4.3
- nvcr.io/nvidia/cloud-native/k8s-driver-manager:v0.12.0
- nvcr.io/nvidia/cloud-native/k8s-mig-manager:v0.15.0
- nvcr.io/nvidia/gpu-operator:v26.7.0
- nvcr.io/nvidia/k8s-device-plugin:v0.20.0
- nvcr.io/nvidia/k8s/container-toolkit:v1.20.0
- nvcr.io/nvidia/k8s/dcgm-exporter:4.6.0-4.8.3-distroless
- registry.k8s.io/nfd/node-feature-discovery:v0.19.0
note: nvcr.io/nvidia/driver, if the operator installs the driver, with a tag such as 595.91.07-ubuntu24.04
