---
about: Removing a secret rolls a StatefulSet cleanly. No pod is started that still asks for it.
fault: true
shared: [vault]
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web:1
      secrets: {KEY: {from: generated}, PASSWORD: {from: provided}}
      workloads:
        server: {volumes: {data: {size: 1Gi}}}
        migrate: {run: beforeRollout, command: [bin/migrate]}
      environments: {prod: {}}
- files:
    apps/web/app.yaml: {secrets: {PASSWORD: null}}
  risk: restart
  happens:
    restarted: [StatefulSet/web-prod/web-server]
