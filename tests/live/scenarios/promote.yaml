---
about: "`promote` gives prod the tag that staging has, and restarts nothing in staging."
environment: staging
steps:
- files:
    site.yaml: {environments: {staging: {runsOn: prod}}}
    apps/web/app.yaml:
      image: registry.example.org/web
      workloads: {server: {port: 8000}}
      environments: {prod: {tag: "1"}, staging: {tag: "2"}}
- run: [promote, web, --from, staging, --to, prod]
  risk: restart
  happens:
    restarted: [Deployment/web-prod/web-server]
  prints:
    get deployment web-server --namespace web-prod --output jsonpath={..image}: "registry.example.org/web:2"
