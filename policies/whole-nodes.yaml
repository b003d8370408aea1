# Yours to edit. `gitops-gen validate` applies it before the merge, and the API server after it.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: whole-nodes
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}
  variables:
    - name: pod
      expression: "request.kind.kind == 'Pod' ? dyn(object).spec : dyn(object).spec.template.spec"
    - name: limits
      expression: variables.pod.containers.map(c, c.resources.?limits.orValue({}))
    # gitops-gen writes these two annotations on a project's namespace, from the pools that the project may use.
    - name: nodeGpus
      expression: namespaceObject.metadata.?annotations[?'gitops-gen/node-gpus'].orValue('8').split(',')
    - name: fabricResources
      expression: namespaceObject.metadata.?annotations[?'gitops-gen/fabric-resources'].orValue('').split(',')
    - name: usesRdma
      expression: >-
        variables.limits.exists(own, own.exists(name,
        (name.contains('rdma') || name in variables.fabricResources) && string(own[name]) != '0')) ||
        variables.pod.?volumes.orValue([]).exists(v, v.?hostPath.?path.orValue('').startsWith('/dev/infiniband'))
    - name: gpus
      expression: variables.limits.map(own, quantity(string(own[?'nvidia.com/gpu'].orValue('0'))).asInteger()).sum()
  validations:
    # Two jobs on one node would share its NICs, and each would slow the other.
    - expression: "!variables.usesRdma || string(variables.gpus) in variables.nodeGpus"
      message: a pod that uses RDMA must take all the GPUs of its node
      messageExpression: >-
        "a pod that uses RDMA must take a whole node: ask for " + variables.nodeGpus.join(" or ") +
        " nvidia.com/gpu, not " + string(variables.gpus)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: whole-nodes
spec:
  policyName: whole-nodes
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: gitops-gen/role, operator: In, values: [project, app]}
