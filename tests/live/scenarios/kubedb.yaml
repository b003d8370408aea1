---
about: The API server trusts KubeDB's webhooks, its operators have the roles that they need, and a database comes up.
fault: true
charts: true
last: true
shared: [vault, cert-manager]
steps:
- files:
    site.yaml: {platform: {kubedb: {backups: none}}}
    apps/web/app.yaml:
      image: registry.example.org/web:1
      database: {engine: postgres, version: "17.9"}
      workloads: {server: {}}
      environments: {prod: {}}
