---
group: networking.k8s.io
kinds:
  IPAddress ServiceCIDR:
    scope: Cluster
  IngressClass:
    scope: Cluster
    immutable: [{field: spec.controller}]
  Ingress:
    references:
    - {at: spec.ingressClassName, to: networking.k8s.io/IngressClass}
    - {at: spec.defaultBackend.service, to: Service}
    - {at: "spec.rules[].http.paths[].backend.service", to: Service}
    - {at: "spec.tls[].secretName", to: Secret, requiredKeys: [tls.crt, tls.key]}
    onDelete: [{risk: disruptive, reason: Its address stops answering.}]
    standIn:
      title: an ingress controller
      version: v1
      status: {loadBalancer: {ingress: [{hostname: ingress.rehearsal.invalid}]}}
