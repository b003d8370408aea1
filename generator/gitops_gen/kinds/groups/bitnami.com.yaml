---
group: bitnami.com
crds:
  installedBy: [sealed-secrets]
kinds:
  SealedSecret:
    creates: [{kind: Secret, name: "{metadata.name}", deletedWithOwner: true}]
