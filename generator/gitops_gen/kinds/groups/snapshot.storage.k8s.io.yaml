---
group: snapshot.storage.k8s.io
kinds:
  VolumeSnapshotClass VolumeSnapshotContent:
    scope: Cluster
  VolumeSnapshot:
    holdsData: true
    onDelete: [{risk: destructive, reason: The snapshot is lost.}]
