---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: team
  source: {repoURL: https://git.example.org/hpc/site.git, path: shop}
  destination: {server: https://kubernetes.default.svc, namespace: shop}
  syncPolicy: {syncOptions: [ServerSideApply=true, RespectIgnoreDifferences=true]}
  ignoreDifferences: [{group: kubedb.com, kind: Postgres, jsonPointers: [/spec/authSecret/activeFrom]}]
