---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: gpu
  namespace: argocd
spec:
  project: team
  source:
    repoURL: https://charts.example.org
    chart: gpu-operator
    targetRevision: 1.0.0
    helm:
      valuesObject:
        driver: {enabled: false}
  destination: {server: https://kubernetes.default.svc, namespace: web}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: network
  namespace: argocd
spec:
  project: team
  source:
    repoURL: https://charts.example.org
    chart: network-operator
    targetRevision: 1.0.0
    helm:
      valuesObject:
        nfd: {enabled: true}
  destination: {server: https://kubernetes.default.svc, namespace: web}
