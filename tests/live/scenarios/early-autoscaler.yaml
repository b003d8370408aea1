---
about: An autoscaler that names a wave before its Deployment's stalls the first sync, and `validate` refuses it.
steps:
- files:
    apps/web/app.yaml:
      {image: "registry.example.org/web:1", manifests: [own.yaml], workloads: {server: {}}, environments: {prod: {}}}
    apps/web/own.yaml:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web-server, annotations: {argocd.argoproj.io/sync-wave: "1"}}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web-server}
        maxReplicas: 4
  errors: [argocd-order]
  red: {prod-web: 'HorizontalPodAutoscaler/web-prod/web-server \(wave 1\)'}
