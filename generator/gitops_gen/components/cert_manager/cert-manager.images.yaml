---
version: v1.21.1
values:
  imageRegistry: quay.io
images:
- quay.io/jetstack/cert-manager-acmesolver:v1.21.1
- quay.io/jetstack/cert-manager-cainjector:v1.21.1
- quay.io/jetstack/cert-manager-controller:v1.21.1
- quay.io/jetstack/cert-manager-startupapicheck:v1.21.1
- quay.io/jetstack/cert-manager-webhook:v1.21.1
