---
group: kueue.x-k8s.io
crds:
  installedBy: [kueue]
  fetchChart: {name: kueue}
kinds:
  "*":
    pods: []
  AdmissionCheck ClusterQueue Cohort ProvisioningRequestConfig ResourceFlavor Topology WorkloadPriorityClass:
    scope: Cluster
  ResourceFlavor:
    references: [{at: spec.topologyName, to: kueue.x-k8s.io/Topology}]
    standIn: {title: Kueue, version: v1beta2, image: kueue}
  ClusterQueue:
    references: [{at: "spec.resourceGroups[].flavors[]", to: kueue.x-k8s.io/ResourceFlavor}]
    standIn: &queue
      title: Kueue
      version: v1beta2
      image: kueue
      needs: [{kind: kueue.x-k8s.io/ResourceFlavor, name: "spec.resourceGroups[].flavors[].name"}]
      status: {conditions: [{type: Active, status: "True"}]}
      unmet: {conditions: [{type: Active, status: "False"}]}
  LocalQueue:
    references: [{at: spec.clusterQueue, to: kueue.x-k8s.io/ClusterQueue}]
    standIn: {<<: *queue, needs: [{kind: kueue.x-k8s.io/ClusterQueue, name: spec.clusterQueue}]}
  ClusterQueue LocalQueue:
    onChange:
    - field: spec.stopPolicy
      new: HoldAndDrain
      risk: disruptive
      reason: Kueue evicts every job that runs in this queue.
    health:
      lua: |
        -- A queue that is not active admits nothing, and says so nowhere else.
        for _, condition in ipairs((obj.status or {}).conditions or {}) do
          if condition.type == "Active" and condition.status == "True" then
            return { status = "Healthy" }
          elseif condition.type == "Active" then
            return { status = condition.reason == "Stopped" and "Suspended" or "Progressing", message = condition.message }
          end
        end
        return { status = "Progressing", message = "Waiting for Kueue" }
