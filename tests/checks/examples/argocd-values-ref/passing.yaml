---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  namespace: argocd
spec:
  project: team
  sources:
  - {repoURL: https://charts.example.org, chart: web, targetRevision: 1.0.0}
  - {repoURL: https://git.example.org/hpc/site.git, ref: values}
  destination: {server: https://kubernetes.default.svc, namespace: web}
