---
about: A site that the release rendered moves to today's output, and keeps its database, claim and namespace.
fromRelease: true
shared: [vault]
steps:
- files:
    site.yaml:
      platform:
        kubedb: {managed: false}
        s3: {endpoint: "https://s3.example.org"}
    apps/web/app.yaml:
      image: registry.example.org/web:1
      secrets: {KEY: {from: generated}}
      database: {engine: postgres, version: "17.9", backup: {bucket: backups}}
      workloads:
        server: {port: 8000, volumes: {data: {size: 1Gi}}}
        migrate: {run: beforeRollout, command: [bin/migrate]}
      environments: {prod: {}}
  red: {prod-web: Postgres/web-prod/web-db .* differs from Git}  # in what KubeDB writes
- run: [render]
  risk: restart
  happens:
    restarted: [StatefulSet/web-prod/web-server]
