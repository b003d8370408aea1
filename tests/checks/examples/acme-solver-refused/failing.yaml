# namespace: web
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: acme}
spec:
  acme:
    server: https://acme.example.org/directory
    privateKeySecretRef: {name: acme}
    solvers:
    - http01: {ingress: {}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: ratio}
spec:
  limits: [{type: Container, maxLimitRequestRatio: {cpu: 2}}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations: {cert-manager.io/cluster-issuer: acme}
spec:
  tls: [{hosts: [web.example.org], secretName: web}]
  defaultBackend: {service: {name: web, port: {number: 80}}}
