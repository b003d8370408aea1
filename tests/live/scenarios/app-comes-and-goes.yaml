---
about: An app is added and removed. Its pods go, and its namespace stays.
shared: [vault]
steps:
- files:
    apps/web/app.yaml: {image: "registry.example.org/web:1", workloads: {server: {}}, environments: {prod: {}}}
- files:
    apps/wiki/app.yaml:
      image: registry.example.org/wiki:1
      secrets: {KEY: {from: generated}}
      workloads: {server: {port: 8000}}
      environments: {prod: {}}
  risk: none
  happens:
    created: [Application/argocd/prod-wiki, Namespace/wiki-prod, Deployment/wiki-prod/wiki-server]
- files: {apps/wiki: null}
  risk: disruptive
  happens:
    pruned:
    - Application/argocd/prod-wiki
    - AppProject/argocd/prod-wiki
    - Deployment/wiki-prod/wiki-server
    - VaultStaticSecret/wiki-prod/wiki-secrets
    kept: [Namespace/wiki-prod]
  prints: {get pods --namespace wiki-prod --output name: ""}
