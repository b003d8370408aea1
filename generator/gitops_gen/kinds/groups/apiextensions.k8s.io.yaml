---
group: apiextensions.k8s.io
kinds:
  CustomResourceDefinition:
    scope: Cluster
    pods: []
    holdsData: true
    onDelete: [{risk: destructive, reason: Every object of its kind is lost.}]
    immutable: [{field: spec.scope}, {field: spec.names.kind}]
    health:
      firstStartGrace: false  # no operator is still starting
      lua: |
        -- Argo CD tracks no CRD, so it keeps its first verdict until the next resync. Its own check calls a new one Degraded.
        -- A sync itself waits for a CRD to be established.
        for _, condition in ipairs((obj.status or {}).conditions or {}) do
          local isRefused = condition.type == "NamesAccepted" and condition.status == "False"
          if isRefused or (condition.type == "NonStructuralSchema" and condition.status == "True") then
            return { status = "Degraded", message = condition.message }
          end
        end
        return { status = "Healthy" }
