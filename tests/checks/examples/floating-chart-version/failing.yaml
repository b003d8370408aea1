apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
spec:
  project: web
  source: {repoURL: "https://charts.example.org", chart: web, targetRevision: "1.*"}
  destination: {name: in-cluster, namespace: web}
