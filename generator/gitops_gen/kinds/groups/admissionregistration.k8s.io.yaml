---
group: admissionregistration.k8s.io
kinds:
  MutatingAdmissionPolicy MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy:
    scope: Cluster
  MutatingWebhookConfiguration ValidatingWebhookConfiguration:
    scope: Cluster
    references: [{at: "webhooks[].clientConfig.service", to: Service}]
  ValidatingAdmissionPolicyBinding:
    scope: Cluster
    references: [{at: spec.policyName, to: admissionregistration.k8s.io/ValidatingAdmissionPolicy}]
