-- Holds later waves until the GPU nodes are ready.
local status = obj.status or {}
if status.state == "ready" then
  return { status = "Healthy" }
end
if status.state == "ignored" then
  return { status = "Degraded", message = "The operator ignores this object in favour of another" }
end
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Error" and condition.status == "True" then
    -- The operator also reports its ordinary waiting as an error.
    local waiting = condition.reason == "OperandNotReady" or condition.reason == "DriverNotReady"
    return { status = waiting and "Progressing" or "Degraded", message = condition.message }
  end
end
return { status = "Progressing", message = "Waiting for the GPU nodes" }
