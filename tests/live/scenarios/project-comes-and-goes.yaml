---
about: A project is added and removed. Its people lose their rights, and its namespace stays.
steps:
- files:
    site.yaml: {projects: {vision: {groups: [vision]}}}
- files:
    site.yaml: {projects: {speech: {groups: [speech]}}}
  risk: none
  happens:
    created: [Application/argocd/prod-speech, Namespace/speech]
- files:
    site.yaml: {projects: {speech: null}}
  risk: disruptive
  happens:
    pruned: [Application/argocd/prod-speech]
    kept: [Namespace/speech]
  prints: {get rolebindings --namespace speech --output name: ""}
