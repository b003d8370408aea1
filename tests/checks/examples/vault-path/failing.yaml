# environment: prod, namespace: portal-prod
---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata:
  name: extra
spec:
  vaultAuthRef: portal
  type: kv-v2
  mount: secret
  path: staging/portal
  destination: {name: extra, create: true}
