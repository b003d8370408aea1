---
version: "0.19.2"
values:
  controllerManager.manager.image.repository: registry.k8s.io/kueue/kueue
images:
- registry.k8s.io/kueue/kueue:v0.19.2
