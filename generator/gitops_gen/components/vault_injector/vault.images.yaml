---
version: "0.34.1"
values:
  injector.image.repository: hashicorp/vault-k8s
  injector.agentImage.repository: hashicorp/vault
  server.image.repository: hashicorp/vault
images:
- hashicorp/vault-k8s:1.7.6
- hashicorp/vault:2.0.4
