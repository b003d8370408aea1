---
about: "`drift` reports a hand edit, and self-heal reverts it."
steps:
- files:
    apps/web/app.yaml:
      image: registry.example.org/web:1
      workloads: {server: {port: 8000, replicas: 2}}
      environments: {prod: {}}
- kubectl: [[scale, deployment/web-server, --namespace=web-prod, --replicas=3]]
  drift: [Deployment/web-prod/web-server]
  prints:
    get deployment web-server --namespace web-prod --output jsonpath={.spec.replicas}: "2"
