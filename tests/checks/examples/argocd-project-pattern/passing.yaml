---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: team
  namespace: argocd
spec:
  sourceRepos: ["https://git.example.org/hpc/*"]
  destinations: [{server: https://kubernetes.default.svc, namespace: web}]
