-- Holds later waves until the Secret has been written.
-- After an outage SecretSynced stays False until a value changes, so it only explains; Healthy decides.
local status = obj.status or {}
local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end
local verdict = conditions.Healthy or conditions.SecretSynced
if verdict ~= nil and verdict.status == "False" then
  return { status = "Degraded", message = (conditions.SecretSynced or verdict).message }
end
if status.secretMAC ~= nil and status.secretMAC ~= "" then
  return { status = "Healthy" }
end
return { status = "Progressing", message = "Waiting for the secret from Vault" }
