---
about: While the hook that makes its bucket fails, an app is not started. Once it works, all follows.
fault: true
shared: [vault]
steps:
- files:
    site.yaml:
      platform:
        minio-operator: {managed: false}
        minio: {namespace: minio-prod, image: "registry.example.org/minio:1", clientImage: "registry.example.org/mc:failing"}
    apps/web/app.yaml: {image: "registry.example.org/web:1", bucket: {}, workloads: {server: {}}, environments: {prod: {}}}
  minutes: 30
  red: {prod-web-bucket: exits with an error}
  shows: {prod-web: absent, prod-web-bucket: OutOfSync}
- files:
    site.yaml: {platform: {minio: {clientImage: "registry.example.org/mc:1"}}}
  catchesUp: true
  happens:
    created: [Deployment/web-prod/web-server]
