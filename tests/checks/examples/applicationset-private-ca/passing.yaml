---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-tls-certs-cm, namespace: argocd}
data: {gitlab.example.org: a certificate}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews, namespace: argocd}
spec:
  generators:
  - matrix:
      generators:
      - list: {elements: [{app: web}]}
      - pullRequest:
          gitlab:
            api: https://gitlab.example.org:8443/
            project: hpc/web
            caRef: {configMapName: argocd-tls-certs-cm, key: gitlab.example.org}
  template:
    metadata: {name: "web-{{number}}"}
    spec:
      project: previews
      source: {repoURL: "https://gitlab.example.org/hpc/web.git", path: deploy}
      destination: {server: "https://kubernetes.default.svc", namespace: "web-{{number}}"}
