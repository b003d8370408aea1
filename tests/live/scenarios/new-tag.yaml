---
about: A new tag runs the migration, and then rolls the workloads that use the image.
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web
      workloads:
        server: {port: 8000, replicas: 2}
        cache: {image: "registry.example.org/cache:1", port: 6379}
        migrate: {run: beforeRollout, command: [bin/migrate]}
      environments: {prod: {tag: "1"}}
- files:
    apps/web/app.yaml: {environments: {prod: {tag: "2"}}}
  risk: restart
  happens:
    ran: [Job/web-prod/web-migrate]
    restarted: [Deployment/web-prod/web-server]
