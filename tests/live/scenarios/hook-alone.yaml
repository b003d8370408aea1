---
about: A change to nothing but a hook runs it. Argo CD compares no hook, so something else must differ.
fault: true
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web:1
      workloads:
        server: {port: 8000}
        migrate: {run: beforeRollout, command: [bin/migrate]}
      environments: {prod: {}}
- files:
    apps/web/app.yaml: {workloads: {migrate: {command: [bin/migrate, --all]}}}
  risk: restart
  happens:
    ran: [Job/web-prod/web-migrate]
