# environment: prod, namespace: argocd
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
        daemonsets:
          tolerations: [{key: dedicated, operator: Exists}]
  destination: {server: https://kubernetes.default.svc, namespace: web}
