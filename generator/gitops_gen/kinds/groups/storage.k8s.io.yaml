---
group: storage.k8s.io
kinds:
  CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass:
    scope: Cluster
  CSIDriver:
    fromCharts: {csi-driver-nfs: [nfs.csi.k8s.io], csi-wekafsplugin: [csi.weka.io]}
    immutable:
    - {field: spec.attachRequired}
    - {field: spec.volumeLifecycleModes}
  StorageClass:
    immutable:
    - {field: provisioner}
    - {field: parameters}
    - {field: reclaimPolicy}
    - {field: volumeBindingMode}
  VolumeAttributesClass:
    immutable: [{field: driverName}, {field: parameters}]
