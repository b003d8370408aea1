---
about: An app's own route comes no earlier than its Service, so the first sync finishes. So does a new CRD's.
fault: true
steps:
- files:
    site.yaml:
      provided: [Gateway/default/public]
      platform: {gateway-api: {path: gateway-api, clusterResources: [apiextensions.k8s.io/CustomResourceDefinition]}}
    gateway-api/kustomization.yaml: {resources: [crd.yaml]}
    gateway-api/crd.yaml:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: httproutes.gateway.networking.k8s.io
        annotations: {api-approved.kubernetes.io: "unapproved, and only a stand-in"}
      spec:
        group: gateway.networking.k8s.io
        names: {kind: HTTPRoute, plural: httproutes}
        scope: Namespaced
        versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    apps/web/app.yaml:
      image: registry.example.org/web:1
      needs: [gateway-api]
      manifests: [own.yaml]
      workloads: {server: {port: 8000}}
      environments: {prod: {}}
    apps/web/own.yaml:
      apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata: {name: web}
      spec:
        parentRefs: [{name: public, namespace: default}]
        rules: [{backendRefs: [{name: web-server, port: 8000}]}]
