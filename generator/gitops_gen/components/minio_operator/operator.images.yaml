---
version: "7.1.1"
values:
  operator.image.repository: quay.io/minio/operator
images:
- quay.io/minio/operator-sidecar:v7.0.1
- quay.io/minio/operator:v7.1.1
