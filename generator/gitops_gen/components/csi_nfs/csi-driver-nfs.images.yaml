---
version: "4.13.4"
values:
  image.baseRepo: registry.k8s.io
  image.nfs.repository: registry.k8s.io/sig-storage/nfsplugin
images:
- registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
- registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
- registry.k8s.io/sig-storage/csi-resizer:v2.2.0
- registry.k8s.io/sig-storage/livenessprobe:v2.19.0
- registry.k8s.io/sig-storage/nfsplugin:v4.13.4
