---
group: storage.k8s.io
kinds:
  CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass:
    scope: Cluster
  CSIDriver:
    fromCharts: {csi-driver-nfs: [nfs.csi.k8s.io], csi-wekafsplugin: [csi.weka.io]}
    immutable:
    - {field: spec.attachRequired, default: true}
    - {field: spec.volumeLifecycleModes, default: [Persistent]}
  StorageClass:
    immutable:
    - {field: provisioner}
    - {field: parameters, default: {}}
    - {field: reclaimPolicy, default: Delete}
    - {field: volumeBindingMode, default: Immediate}
  VolumeAttributesClass:
    immutable: [{field: driverName}, {field: parameters}]
