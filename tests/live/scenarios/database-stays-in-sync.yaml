---
about: What KubeDB writes into a database's spec puts nothing out of sync, also after the next sync.
fault: true
shared: [vault]
steps:
- files:
    site.yaml: {platform: {kubedb: {managed: false, backups: none}}}
    apps/web/app.yaml:
      image: registry.example.org/web:1
      database: {engine: mariadb, version: 11.8.5}
      workloads: {server: {}}
      environments: {prod: {}}
- files:
    apps/web/app.yaml: {image: "registry.example.org/web:2"}
  risk: restart
  happens:
    restarted: [Deployment/web-prod/web-server]
