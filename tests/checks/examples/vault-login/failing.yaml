# environment: prod, namespace: portal-prod
---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata:
  name: extra
spec:
  vaultAuthRef: storage/storage
  type: kv-v2
  mount: secret
  path: prod/portal
  destination: {name: extra, create: true}
