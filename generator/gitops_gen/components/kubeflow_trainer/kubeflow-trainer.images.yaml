---
version: "2.3.0"
values:
  image.registry: ghcr.io
  jobset.image.repository: registry.k8s.io/jobset/jobset
images:
- ghcr.io/kubeflow/trainer/trainer-controller-manager:v2.3.0
- registry.k8s.io/jobset/jobset:v0.12.0
