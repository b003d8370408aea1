---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: review
  namespace: argocd
spec:
  generators:
  - pullRequest:
      gitlab: {project: hpc/web, labels: [review], pullRequestState: opened}
  template:
    metadata: {name: "web-{{.number}}"}
    spec:
      project: team
      source: {repoURL: https://git.example.org/hpc/site.git, path: web}
      destination: {server: https://kubernetes.default.svc, namespace: web}
