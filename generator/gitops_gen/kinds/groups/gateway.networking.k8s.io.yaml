---
group: gateway.networking.k8s.io
kinds:
  Gateway HTTPRoute:
    onDelete: [{risk: disruptive, reason: Its address stops answering.}]
  GRPCRoute HTTPRoute:
    references:
    - {at: "spec.parentRefs[]", to: gateway.networking.k8s.io/Gateway, when: {kind: [Gateway, null]}}
    - {at: "spec.rules[].backendRefs[]", to: Service, when: {kind: [Service, null]}}
    standIn:
      title: a gateway controller
      version: v1
      needs: [{kind: Service, name: "spec.rules[].backendRefs[].name"}]
      status:
        parents:
        - controllerName: rehearsal.invalid/stand-in
          parentRef: "{spec.parentRefs.0}"
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
      unmet:
        parents:
        - controllerName: rehearsal.invalid/stand-in
          parentRef: "{spec.parentRefs.0}"
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "False"}]
