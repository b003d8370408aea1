---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: team
  namespace: argocd
spec:
  sourceRepos: [https://git.example.org/hpc/site.git]
  destinations: [{server: https://kubernetes.default.svc, namespace: web}]
  clusterResourceWhitelist: [{group: "", kind: Namespace}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  namespace: argocd
spec:
  project: team
  source: {repoURL: https://git.example.org/hpc/site.git, path: web}
  destination: {server: https://kubernetes.default.svc, namespace: web}
