apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.org/site.git", path: web}
  destination: {name: in-cluster, namespace: web}
