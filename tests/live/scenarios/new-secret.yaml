---
about: A new secret, and a new value of one, restart the workloads that get it and no other.
shared: [vault]
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web:1
      secrets: {KEY: {from: generated}}
      workloads:
        server: {port: 8000}
        cache: {image: "registry.example.org/cache:1", inherit: false}
      environments: {prod: {}}
- files:
    apps/web/app.yaml: {secrets: {PASSWORD: {from: provided}}}
  risk: restart
  happens:
    restarted: [Deployment/web-prod/web-server]
- put: [prod, web, PASSWORD, rotated]
  happens:
    restarted: [Deployment/web-prod/web-server]
