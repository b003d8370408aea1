---
apiVersion: v1
kind: Service
metadata:
  name: database
spec: {type: ExternalName, externalName: database.example.org}
