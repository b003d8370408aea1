---
about: A review copy whose image was never pushed gives up within half an hour, and takes the next push.
fault: true
environment: review
steps:
- files:
    site.yaml: {environments: {prod: {production: false}, review: {runsOn: prod}}}
    apps/web/app.yaml:
      image: registry.example.org/web
      workloads:
        server: {port: 8000}
        migrate: {run: beforeRollout, command: [bin/migrate]}
      environments:
        review: {tag: "{sha}", mergeRequests: {project: hpc/web-prod}}
- mergeRequest: {number: 7, commit: 0bad}
  minutes: 25
  red: {review-web-7: web-migrate}
  shows: {review-web-7: sync failed}
- mergeRequest: {number: 7, commit: b2}
  happens:
    created: [Deployment/web-review-7/web-server]
