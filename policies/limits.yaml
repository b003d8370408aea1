# Yours to edit. `gitops-gen validate` applies it before the merge, and the API server after it.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: limits
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      # Pods, since only they have been given the LimitRange's defaults.
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
    - name: resources
      expression: >-
        (object.spec.containers + object.spec.?initContainers.orValue([])).map(c, c.resources)
  validations:
    - message: a container's memory limit must equal its request
      expression: >-
        variables.resources.all(r, r.?requests.?memory.hasValue() && r.?limits.?memory.hasValue() &&
        quantity(string(r.limits.memory)).compareTo(quantity(string(r.requests.memory))) == 0)
    - message: a container's CPU limit must be 1.0 to 1.5 times its request
      # Quantities cannot be multiplied, so this tests that two limits are at most three requests.
      expression: >-
        variables.resources.all(r, r.?requests.?cpu.hasValue() && r.?limits.?cpu.hasValue() &&
        [quantity(string(r.requests.cpu))].all(request, [quantity(string(r.limits.cpu))].all(limit,
        !limit.isLessThan(request) && !limit.add(limit).isGreaterThan(request.add(request).add(request)))))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: limits
spec:
  policyName: limits
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: gitops-gen/role, operator: In, values: [project, app]}
