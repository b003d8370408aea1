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
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
      # So that `kubectl apply` refuses a Job, instead of leaving one that never gets a pod.
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}
  variables:
    # Only a pod has been given the LimitRange's defaults, so a Job may still leave amounts out.
    - name: isPod
      expression: request.kind.kind == 'Pod'
    - name: pod
      expression: "variables.isPod ? dyn(object).spec : dyn(object).spec.template.spec"
    - name: containers
      expression: variables.pod.containers + variables.pod.?initContainers.orValue([])
    - name: wrongMemory
      expression: >-
        variables.containers.filter(c,
        c.resources.?requests.?memory.hasValue() && c.resources.?limits.?memory.hasValue()
        ? quantity(string(c.resources.limits.memory)).compareTo(quantity(string(c.resources.requests.memory))) != 0
        : variables.isPod)
    # cert-manager's HTTP-01 solver asks for 10m with a limit of 100m. Anybody can set its label, so that is all it gets.
    - name: isSolver
      expression: >-
        object.metadata.?labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
        size(variables.containers) == 1 && variables.containers.all(c,
        !quantity(string(c.resources.?limits.?cpu.orValue('1'))).isGreaterThan(quantity('100m')))
    - name: wrongCpu
      # Quantities cannot be multiplied, so this compares two limits with three requests.
      expression: >-
        variables.containers.filter(c,
        c.resources.?requests.?cpu.hasValue() && c.resources.?limits.?cpu.hasValue()
        ? [quantity(string(c.resources.requests.cpu))].exists(asked,
        [quantity(string(c.resources.limits.cpu))].exists(limit,
        limit.isLessThan(asked) || limit.add(limit).isGreaterThan(asked.add(asked).add(asked))))
        : variables.isPod)
  validations:
    - expression: size(variables.wrongMemory) == 0
      message: a container's memory limit must equal its request
      messageExpression: >-
        "container " + variables.wrongMemory[0].name + ": its memory limit must equal its request (limit " +
        string(variables.wrongMemory[0].resources.?limits.?memory.orValue("none")) + ", request " +
        string(variables.wrongMemory[0].resources.?requests.?memory.orValue("none")) + ")"
    - expression: size(variables.wrongCpu) == 0 || variables.isSolver
      message: a container's CPU limit must be 1.0 to 1.5 times its request
      messageExpression: >-
        "container " + variables.wrongCpu[0].name + ": its CPU limit must be 1.0 to 1.5 times its request (limit " +
        string(variables.wrongCpu[0].resources.?limits.?cpu.orValue("none")) + ", request " +
        string(variables.wrongCpu[0].resources.?requests.?cpu.orValue("none")) + ")"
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
