---
version: "0.45.0"
values:
  image.registry: ghcr.io
images:
- ghcr.io/headlamp-k8s/headlamp:v0.45.0
