---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: apps
  namespace: argocd
spec:
  project: team
  source: {repoURL: https://git.example.org/hpc/site.git, path: apps}
  destination: {server: https://kubernetes.default.svc, namespace: argocd}
  syncPolicy: {automated: {}, syncOptions: [ApplyOutOfSyncOnly=true]}
