---
about: A workload that comes or goes restarts no other, although they share their secrets.
fault: true
shared: [vault]
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web:1
      secrets: {KEY: {from: generated}}
      workloads: {server: {port: 8000}}
      environments: {prod: {}}
- files:
    apps/web/app.yaml: {workloads: {mailer: {command: [bin/mail]}}}
  risk: none
  happens:
    created: [Deployment/web-prod/web-mailer]
- files:
    apps/web/app.yaml: {workloads: {mailer: null}}
  risk: disruptive
  happens:
    pruned: [Deployment/web-prod/web-mailer]
