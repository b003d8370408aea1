-- Holds later waves until the Secret has been written.
local status = obj.status or {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "SecretSynced" and condition.status == "False" then
    return { status = "Degraded", message = condition.message }
  end
end
if status.secretMAC ~= nil and status.secretMAC ~= "" then
  return { status = "Healthy" }
end
return { status = "Progressing", message = "Waiting for the secret from Vault" }
