-- An update waits for running jobs, perhaps for days, so only readiness counts.
local status = obj.status or {}
if status.observedGeneration == nil or status.observedGeneration < obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for the operator" }
end
if (status.readyReplicas or 0) < (status.replicas or 0) then
  return { status = "Progressing", message = "Some compute nodes are not ready" }
end
return { status = "Healthy" }
