---
apiVersion: kubedb.com/v1
kind: Postgres
metadata:
  name: db
spec:
  version: "17.9"
  storageType: Ephemeral
  authSecret: {name: db-login}
