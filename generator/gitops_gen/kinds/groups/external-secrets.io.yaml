---
group: external-secrets.io
crds:
  installedBy: [external-secrets]
kinds:
  "*":
    pods: []
  ClusterExternalSecret ClusterPushSecret ClusterSecretStore:
    scope: Cluster
  ExternalSecret:
    references:
    - {at: spec.secretStoreRef, to: external-secrets.io/SecretStore, when: {kind: [SecretStore, null]}}
    - {at: spec.secretStoreRef, to: external-secrets.io/ClusterSecretStore, when: {kind: ClusterSecretStore}}
    creates:
    - {kind: Secret, name: "{spec.target.name}", deletedWithOwner: true}
    - {kind: Secret, name: "{metadata.name}", unless: spec.target.name, deletedWithOwner: true}
