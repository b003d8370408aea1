-- A queue that is not active admits nothing, and says so nowhere else.
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  if condition.type == "Active" and condition.status == "True" then
    return { status = "Healthy" }
  elseif condition.type == "Active" then
    return { status = condition.reason == "Stopped" and "Suspended" or "Progressing", message = condition.message }
  end
end
return { status = "Progressing", message = "Waiting for Kueue" }
