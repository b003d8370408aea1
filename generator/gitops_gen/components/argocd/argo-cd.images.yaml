---
version: "10.1.1"
values:
  global.image.repository: quay.io/argoproj/argocd
  dex.image.repository: ghcr.io/dexidp/dex
  redis.image.repository: ecr-public.aws.com/docker/library/redis
images:
- ecr-public.aws.com/docker/library/redis:8.2.3-alpine
- ghcr.io/dexidp/dex:v2.45.1
- quay.io/argoproj/argocd:v3.4.4
