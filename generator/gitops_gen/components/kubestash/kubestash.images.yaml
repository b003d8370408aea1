---
version: v2026.7.10
values:
  global.registryFQDN: ghcr.io
  kubestash-catalog.proxies.ghcr: ghcr.io
images:
- ghcr.io/appscode/kubectl-nonroot:1.34
- ghcr.io/kubestash/kubestash:v0.29.0
