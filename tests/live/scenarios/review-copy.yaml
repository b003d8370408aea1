---
about: A merge request gets a copy, a push updates it, and closing the request removes all of it.
environment: review
shared: [vault]
steps:
- files:
    site.yaml: {environments: {prod: {production: false}, review: {runsOn: prod}}}
    apps/web/app.yaml:
      image: registry.example.org/web
      secrets: {KEY: {from: generated}}
      workloads: {server: {port: 8000}}
      environments:
        review: {tag: "{sha}", mergeRequests: {project: hpc/web-prod}}
- mergeRequest: {number: 7, commit: a1}
  happens:
    created: [Application/argocd/review-web-7, Deployment/web-review-7/web-server]
- mergeRequest: {number: 7, commit: b2}
  happens:
    restarted: [Deployment/web-review-7/web-server]
- mergeRequest: {number: 7}
  happens:
    pruned: [Application/argocd/review-web-7, Namespace/web-review-7]
