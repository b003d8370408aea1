---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: guard
  annotations: {cert-manager.io/inject-ca-from-secret: guard/guard-tls}
webhooks:
- name: guard.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: guard, namespace: guard}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: guard}
spec: {secretName: guard-tls, dnsNames: [guard.guard.svc], issuerRef: {name: own}}
