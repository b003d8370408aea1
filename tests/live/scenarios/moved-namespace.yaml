---
about: An app that moves to another namespace leaves no pods in the old one.
fault: true
steps:
- files:
    apps/web/app.yaml: {image: "registry.example.org/web:1", workloads: {server: {port: 8000}}, environments: {prod: {}}}
- files:
    apps/web/app.yaml: {namespace: new-prod}
  risk: disruptive
  retries: true
  happens:
    created: [Deployment/new-prod/web-server]
    pruned: [Deployment/web-prod/web-server, Service/web-prod/web-server]
    kept: [Namespace/web-prod]
  prints: {get pods --namespace web-prod --output name: ""}
