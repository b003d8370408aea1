---
about: A migration whose image is missing gives up soon, the old pods run on, and the next push is taken.
fault: true
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web
      workloads:
        server: {port: 8000}
        migrate: {run: beforeRollout, command: [bin/migrate]}
      environments: {prod: {tag: "1"}}
- files:
    apps/web/app.yaml: {environments: {prod: {tag: missing}}}
  red: {prod-web: 'Job/web-prod/web-migrate \(Sync hook\): the image .* cannot be pulled'}
- files:
    apps/web/app.yaml: {environments: {prod: {tag: "3"}}}
  minutes: 10
  catchesUp: true
  happens:
    ran: [Job/web-prod/web-migrate]
    restarted: [Deployment/web-prod/web-server]
