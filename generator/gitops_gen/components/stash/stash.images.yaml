---
version: v2025.10.17
values:
  global.registryFQDN: ghcr.io
  stash-enterprise.pushgateway.registry: docker.io/prom
images:
- ghcr.io/appscode/kubectl-nonroot:1.31
- ghcr.io/stashed/stash-crd-installer:v0.42.1
- ghcr.io/stashed/stash-enterprise:v0.42.1
- prom/pushgateway:v1.4.2
note: the dump tools ghcr.io/stashed/stash-<engine>, whose tags are in the catalog of KubeDB
