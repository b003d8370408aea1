---
version: "2.8.8"
values:
  images.csidriver: quay.io/weka.io/csi-wekafs
  images.livenessprobesidecar: registry.k8s.io/sig-storage/livenessprobe:v2.18.0
  images.attachersidecar: registry.k8s.io/sig-storage/csi-attacher:v4.11.0
  images.provisionersidecar: registry.k8s.io/sig-storage/csi-provisioner:v6.2.0
  images.registrarsidecar: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.16.0
  images.resizersidecar: registry.k8s.io/sig-storage/csi-resizer:v2.1.0
  images.snapshottersidecar: registry.k8s.io/sig-storage/csi-snapshotter:v8.5.0
images:
- quay.io/weka.io/csi-wekafs:v2.8.8
- registry.k8s.io/sig-storage/csi-attacher:v4.11.0
- registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.16.0
- registry.k8s.io/sig-storage/csi-provisioner:v6.2.0
- registry.k8s.io/sig-storage/csi-resizer:v2.1.0
- registry.k8s.io/sig-storage/csi-snapshotter:v8.5.0
- registry.k8s.io/sig-storage/livenessprobe:v2.18.0
