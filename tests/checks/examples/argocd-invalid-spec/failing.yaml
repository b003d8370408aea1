---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  namespace: argocd
spec:
  project: team
  source: {repoURL: https://charts.example.org, chart: web, targetRevision: 1.0.0}
  destination: {server: https://kubernetes.default.svc, name: in-cluster, namespace: web}
