---
version: "1.2.1"
values:
  operator.image.repository: ghcr.io/slinkyproject/slurm-operator
  webhook.image.repository: ghcr.io/slinkyproject/slurm-operator-webhook
images:
- ghcr.io/slinkyproject/slurm-operator-webhook:1.2.1
- ghcr.io/slinkyproject/slurm-operator:1.2.1
