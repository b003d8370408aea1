---
about: A site in a subfolder of its repository syncs.
fault: true
folder: clusters/taurus
steps:
- files:
    site.yaml: {folder: clusters/taurus}
    apps/web/app.yaml: {image: "registry.example.org/web:1", workloads: {server: {}}, environments: {prod: {}}}
