---
group: storage.kubestash.com
crds:
  installedBy: [kubestash]
  fetchChart: {name: kubestash}
kinds:
  "*":
    onDelete:
    - when: {spec.deletionPolicy: WipeOut}
      risk: destructive
      reason: It is set to wipe out, so the backups in it are erased.
  BackupStorage:
    references:
    - {at: spec.storage.s3.secretName, to: Secret, requiredKeys: [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY]}
    standIn:
      title: KubeStash's operator
      version: v1alpha1
      image: kubestash
      needs: [{kind: Secret, name: spec.storage.s3.secretName}]
      status: {phase: Ready}
      unmet: {phase: NotReady}
  RetentionPolicy:
    onChange:
    - field: spec.successfulSnapshots
      change: shrinks
      risk: destructive
      reason: "Older backups are erased after the next one: {field} falls from {old} to {new}."
