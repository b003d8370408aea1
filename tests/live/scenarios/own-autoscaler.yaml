---
about: An app's own autoscaler lets the first sync finish, and Git does not fight it over the replicas.
fault: true
steps:
- files:
    apps/web/app.yaml:
      {image: "registry.example.org/web:1", manifests: [own.yaml], workloads: {server: {}}, environments: {prod: {}}}
    apps/web/own.yaml:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web-server}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web-server}
        minReplicas: 3
        maxReplicas: 4
- files:
    apps/web/app.yaml: {image: "registry.example.org/web:2"}
  risk: restart
  happens:
    restarted: [Deployment/web-prod/web-server]
  prints:
    get deployment web-server --namespace web-prod --output jsonpath={.spec.replicas}: "3"
