-- Makes a wave wait for its Applications. Their own health is not enough: a half-applied one can be Healthy.
local policy = obj.spec.syncPolicy or {}
if policy.automated == nil or policy.automated.enabled == false then
  return { status = "Healthy", message = "Synced by hand, so it holds up no wave" }
end
-- The root holds itself, and would wait for its own sync.
if (obj.metadata.labels or {})["gitops-gen/role"] == "root" then
  return { status = "Healthy" }
end

local status = obj.status or {}
local operation = status.operationState or {}
if status.sync == nil or status.health == nil or obj.operation ~= nil or operation.phase == "Running" then
  return { status = "Progressing", message = "Syncing" }
end

-- Leftovers that are never pruned keep an Application OutOfSync for good.
local applied = status.sync.status == "Synced"
if status.sync.status == "OutOfSync" then
  applied = true
  for _, resource in ipairs(status.resources or {}) do
    if resource.status == "OutOfSync" and not resource.requiresPruning then
      applied = false
    end
  end
end
if not applied then
  if operation.phase == "Failed" or operation.phase == "Error" then
    return { status = "Degraded", message = operation.message }
  end
  return { status = "Progressing", message = "Not synced yet" }
end

if status.health.status == "Healthy" or status.health.status == "Suspended" then
  return { status = "Healthy" }
end
if status.health.status == "Degraded" then
  return { status = "Degraded", message = status.health.message }
end
return { status = "Progressing", message = status.health.message }
