---
apiVersion: kubedb.com/v1
kind: Postgres
metadata:
  name: web-db
spec:
  version: "17.9"
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http}]
