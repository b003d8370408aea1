---
version: "0.86.0"
values:
  image.registry: registry.gitlab.com
images:
- registry.gitlab.com/gitlab-org/gitlab-runner/gitlab-runner-helper:x86_64-v18.9.0
- registry.gitlab.com/gitlab-org/gitlab-runner:alpine-v18.9.0
