---
about: A new app is deployed although the same commit changes a sick Application of an earlier wave.
fault: true
steps:
- files:
    apps/sick/app.yaml: {image: "registry.example.org/sick:1", workloads: {server: {}}, environments: {prod: {}}}
    apps/api/app.yaml: {image: "registry.example.org/api:1", workloads: {server: {}}, environments: {prod: {}}}
- files:
    apps/sick/app.yaml: {image: "registry.example.org/sick:missing"}
  red: {prod-sick: cannot be pulled}
- files:
    apps/sick/app.yaml: {needs: [api]}
    apps/web/app.yaml: {image: "registry.example.org/web:1", needs: [api], workloads: {server: {}}, environments: {prod: {}}}
    apps/wiki/app.yaml: {image: "registry.example.org/wiki:1", needs: [web], workloads: {server: {}}, environments: {prod: {}}}
  risk: none
  red: {prod-sick: cannot be pulled}
  happens:
    created: [Deployment/wiki-prod/wiki-server]
