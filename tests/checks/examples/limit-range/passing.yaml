---
apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
spec:
  limits: [{type: Container, default: {memory: 1Gi}}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: main
        image: registry.example.org/web:1
        resources: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}
