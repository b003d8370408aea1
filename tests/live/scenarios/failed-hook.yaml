---
about: An app waits for the hook that makes its bucket. A hook that has failed for good is not Healthy to the root.
fault: true
shared: [vault]
steps:
- files:
    site.yaml:
      platform:
        minio-operator: {managed: false}
        minio: {namespace: minio-prod, image: "registry.example.org/minio:1", clientImage: "registry.example.org/mc:failing"}
    apps/web/app.yaml: {image: "registry.example.org/web:1", bucket: {}, workloads: {server: {}}, environments: {prod: {}}}
  red: {prod-web-bucket: exits with an error}
  shows: {prod-web: absent}
- about: As if it had been retried ten times.
  kubectl:
  - - patch
    - application/prod-web-bucket
    - --namespace=argocd
    - --type=merge
    - '--patch={"status": {"operationState": {"retryCount": 10}}}'
  minutes: 15
  red: {prod-web-bucket: exits with an error}
  shows: {prod-web-bucket: "OutOfSync.*sync failed", prod-root: Degraded}
- files:
    site.yaml: {platform: {minio: {clientImage: "registry.example.org/mc:1"}}}
  catchesUp: true
  happens:
    ran: [Job/minio-prod/web-bucket]
