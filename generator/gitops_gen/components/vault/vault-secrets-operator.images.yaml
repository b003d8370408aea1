---
version: "1.4.1"
values:
  controller.manager.image.repository: hashicorp/vault-secrets-operator
  controller.kubeRbacProxy.image.repository: quay.io/brancz/kube-rbac-proxy
images:
- hashicorp/vault-secrets-operator:1.4.1
- quay.io/brancz/kube-rbac-proxy:v0.18.1
