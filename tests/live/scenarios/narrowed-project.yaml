---
about: If one commit drops a namespace from the AppProject as well, what is in it is orphaned, and `diff` says so.
steps:
- files:
    apps/web/app.yaml: {image: "registry.example.org/web:1", workloads: {server: {}}, environments: {prod: {}}}
- files:
    apps/web/app.yaml: {namespace: new-prod}
  run: [render, --force]
  retries: true
  happens:
    created: [Deployment/new-prod/web-server]
    orphaned: [Deployment/web-prod/web-server, ServiceAccount/web-prod/web]
