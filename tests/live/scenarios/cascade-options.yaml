---
about: When an app is removed, `Delete=false` and Helm's `keep` spare an object, and `Prune=false` does not.
steps:
- files:
    apps/web/app.yaml: {image: "registry.example.org/web:1", workloads: {server: {}}, environments: {prod: {}}}
    apps/wiki/app.yaml:
      {image: "registry.example.org/wiki:1", manifests: [own.yaml], workloads: {server: {}}, environments: {prod: {}}}
    apps/wiki/own.yaml:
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
- files: {apps/wiki: null}
  risk: disruptive
  happens:
    pruned: [Application/argocd/prod-wiki, Deployment/wiki-prod/wiki-server, ConfigMap/wiki-prod/no-prune]
    kept: [Namespace/wiki-prod, ConfigMap/wiki-prod/no-delete, ConfigMap/wiki-prod/helm-keeps]
