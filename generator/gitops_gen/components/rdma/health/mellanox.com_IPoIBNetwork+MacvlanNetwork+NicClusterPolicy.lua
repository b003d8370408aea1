-- Holds later waves until the Network Operator has acted on it.
local status = obj.status or {}
if status.state == "ready" then
  return { status = "Healthy" }
end
if status.state == "error" or status.state == "ignore" then
  return { status = "Degraded", message = status.reason or status.state }
end
return { status = "Progressing", message = "Waiting for the Network Operator" }
