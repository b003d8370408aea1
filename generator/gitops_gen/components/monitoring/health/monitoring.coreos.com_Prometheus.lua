-- Argo CD's own check fails a sync while no pod is ready, which is how every first start begins.
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  if condition.type == "Available" and condition.status == "True" then
    return { status = "Healthy" }
  elseif condition.type == "Available" and condition.reason ~= "SomePodsNotReady" then
    return { status = "Degraded", message = condition.message or condition.reason }
  end
end
return { status = "Progressing", message = "Waiting for its pods" }
