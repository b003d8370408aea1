# yaml-language-server: $schema=../../.schema/app.json
# Yours to edit. Run `gitops-gen render` after each change.
---
image: docker.io/nginxinc/nginx-unprivileged

workloads:
  web:
    port: 8080
    health: /
    resources:
      requests: {cpu: 100m, memory: 128Mi}

# The app runs only in the environments listed here.
environments:
  prod:
    tag: "1.27.4"
  staging:
    tag: "1.27.5"
