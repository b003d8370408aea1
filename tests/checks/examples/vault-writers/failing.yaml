---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata:
  name: login
spec:
  type: kv-v2
  mount: secret
  path: shop
  destination: {name: login, create: true}
---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata:
  name: login-restarts-web
spec:
  type: kv-v2
  mount: secret
  path: other
  destination: {name: login, create: false}
