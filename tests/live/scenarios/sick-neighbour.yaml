---
about: A new app is deployed although an unchanged Application of an earlier wave is sick.
fault: true
steps:
- files:
    apps/sick/app.yaml: {image: "registry.example.org/sick-prod:1", workloads: {server: {}}, environments: {prod: {}}}
    apps/api/app.yaml: {image: "registry.example.org/api:1", workloads: {server: {}}, environments: {prod: {}}}
- missingImages: ["*/sick-prod:*"]
  kubectl: [[delete, pods, --all, --namespace=sick-prod]]
  red: {prod-sick: cannot be pulled}
  happens:
    restarted: [Deployment/sick-prod/sick-server]
- files:
    apps/web/app.yaml:
      {image: "registry.example.org/web:1", needs: [api], workloads: {server: {}}, environments: {prod: {}}}
  risk: none
  red: {prod-sick: cannot be pulled}
  happens:
    created: [Deployment/web-prod/web-server]
