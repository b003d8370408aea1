---
about: The ApplicationSet lists merge requests on a GitLab whose certificate is from a private authority.
fault: true
environment: review
steps:
- files:
    ca.pem: |
      -----BEGIN CERTIFICATE-----
      VGhlIHJlaGVhcnNhbCBwdXRzIGl0cyBvd24gaGVyZQ==
      -----END CERTIFICATE-----
    site.yaml:
      repo: https://gitlab.prod.example.org/hpc/site.git
      platform: {argocd: {repoCa: ca.pem}}
      environments: {prod: {production: false}, review: {runsOn: prod}}
    apps/web/app.yaml:
      image: registry.example.org/web
      workloads: {server: {port: 8000}}
      environments:
        review: {tag: "{sha}", mergeRequests: {project: hpc/web-prod}}
- mergeRequest: {number: 7, commit: a1}
  happens:
    created: [Deployment/web-review-7/web-server]
