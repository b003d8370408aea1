# Yours to edit. `gitops-gen validate` applies it before the merge, and the API server after it.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: image-tags
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}
      # A running pod's image can be changed.
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}
  matchConditions:
    # A pod that is older than this policy must still be able to lose its finalizers.
    - name: new-images
      expression: >-
        request.operation == 'CREATE' ||
        dyn(object).spec.containers.map(c, c.image) != dyn(oldObject).spec.containers.map(c, c.image)
  variables:
    - name: pod
      expression: "request.kind.kind == 'Pod' ? dyn(object).spec : dyn(object).spec.template.spec"
    - name: floating
      # An image without a tag means latest. A colon before the last slash belongs to the registry's port.
      expression: >-
        (variables.pod.containers + variables.pod.?initContainers.orValue([])).map(c, c.image).filter(image,
        !image.contains('@') && (image.endsWith(':latest') || !image.matches(':[^/]+$')))
  validations:
    - expression: size(variables.floating) == 0
      message: an image needs a digest, or a tag other than latest
      messageExpression: "'image ' + variables.floating[0] + ' needs a digest, or a tag other than latest'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: image-tags
spec:
  policyName: image-tags
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: gitops-gen/role, operator: In, values: [project, app]}
