---
version: v2026.7.10
values:
  global.registryFQDN: ghcr.io
  kubedb-catalog.proxies.dockerHub: docker.io
  kubedb-catalog.proxies.dockerLibrary: docker.io/library
  kubedb-catalog.proxies.ghcr: ghcr.io
  kubedb-kubestash-catalog.proxies.ghcr: ghcr.io
images:
- ghcr.io/appscode/kubectl-nonroot:1.34
- ghcr.io/appscode/petset:v0.1.0
- ghcr.io/appscode/sidekick:v0.0.15
- ghcr.io/kubedb/kubedb-autoscaler:v0.51.0
- ghcr.io/kubedb/kubedb-crd-manager:v0.21.0
- ghcr.io/kubedb/kubedb-ops-manager:v0.53.0
- ghcr.io/kubedb/kubedb-provisioner:v0.66.0
- ghcr.io/kubedb/kubedb-webhook-server:v0.42.0
databases:
  MariaDB/11.8.5:
  - ghcr.io/appscode-images/mariadb:11.8.5-noble
  - ghcr.io/kubedb/mariadb-coordinator:v0.46.0
  - ghcr.io/kubedb/mariadb-init:0.9.0
  MongoDB/7.0.28:
  - ghcr.io/appscode-images/mongo:7.0.28
  - ghcr.io/kubedb/mongodb-init:6.0-v11
  - ghcr.io/kubedb/replication-mode-detector:v0.53.0
  MongoDB/8.0.17:
  - ghcr.io/appscode-images/mongo:8.0.17
  - ghcr.io/kubedb/mongodb-init:6.0-v11
  - ghcr.io/kubedb/replication-mode-detector:v0.53.0
  MySQL/8.4.8:
  - ghcr.io/appscode-images/mysql:8.4.8-oracle
  - ghcr.io/kubedb/mysql-coordinator:v0.44.0
  - ghcr.io/kubedb/mysql-init:0.1.0
  - ghcr.io/kubedb/replication-mode-detector:v0.53.0
  Postgres/17.9:
  - ghcr.io/appscode-images/postgres:17.9-alpine
  - ghcr.io/kubedb/pg-coordinator:v0.50.0
  - ghcr.io/kubedb/postgres-init:0.20.0
  Postgres/18.3:
  - ghcr.io/appscode-images/postgres:18.3-alpine
  - ghcr.io/kubedb/pg-coordinator:v0.50.0
  - ghcr.io/kubedb/postgres-init:0.20.0
  Redis/7.4.6:
  - ghcr.io/appscode-images/redis:7.4.6-bookworm
  - ghcr.io/kubedb/redis-coordinator:v0.45.0
  - ghcr.io/kubedb/redis-init:0.12.2
  Redis/valkey-8.1.1:
  - ghcr.io/appscode-images/valkey:8.1.1
  - ghcr.io/kubedb/redis-coordinator:v0.45.0
  - ghcr.io/kubedb/redis-init:0.12.2
  Redis/8.2.2:
  - ghcr.io/appscode-images/redis:8.2.2-bookworm
  - ghcr.io/kubedb/redis-coordinator:v0.45.0
  - ghcr.io/kubedb/redis-init:0.12.2
note: the dump tools ghcr.io/kubedb/<engine>-restic-plugin, whose tags KubeStash chooses
