---
about: Only `Prune=false` stops pruning, also with spaces beside it. `Delete=false` and Helm's `keep` do not.
steps:
- files:
    apps/web/app.yaml:
      {image: "registry.example.org/web:1", manifests: [own.yaml], workloads: {server: {}}, environments: {prod: {}}}
    apps/web/own.yaml:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: no-prune
        annotations:
          argocd.argoproj.io/sync-options: "Validate=false , Prune=false"
          argocd.argoproj.io/compare-options: IgnoreExtraneous
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: no-delete
        annotations:
          argocd.argoproj.io/sync-options: Delete=false
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: helm-keeps
        annotations:
          helm.sh/resource-policy: keep
- files:
    apps/web/app.yaml: {manifests: null}
    apps/web/own.yaml: null
  happens:
    pruned: [ConfigMap/web-prod/no-delete, ConfigMap/web-prod/helm-keeps]
    kept: [ConfigMap/web-prod/no-prune]
