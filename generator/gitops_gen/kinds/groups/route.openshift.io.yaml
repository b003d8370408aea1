---
group: route.openshift.io
kinds:
  Route:
    references: [{at: spec.to, to: Service}]
    onDelete: [{risk: disruptive, reason: Its address stops answering.}]
    standIn:
      title: OpenShift's router
      version: v1
      status: {ingress: [{conditions: [{type: Admitted, status: "True"}]}]}
