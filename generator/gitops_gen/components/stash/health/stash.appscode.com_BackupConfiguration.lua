-- Stash does not try the bucket before the first backup, so a wrong key shows only as a failed BackupSession.
local os = require("os")
local status = obj.status or {}
if (obj.spec or {}).paused then
  -- Suspended would keep a sync waiting.
  return { status = "Healthy", message = "Paused: no backups are taken" }
end
if status.phase == "Ready" then
  return { status = "Healthy" }
end

local message = status.phase or "Waiting for Stash"
for _, condition in ipairs(status.conditions or {}) do
  if condition.status == "False" then
    message = message .. ": " .. (condition.message or condition.type)
  end
end

-- NotReady is also a step of a first start, which gets ten minutes.
local created = (obj.metadata or {}).creationTimestamp
local is_late = created ~= nil and created < os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - 600)
return { status = (is_late or status.phase == "Invalid") and "Degraded" or "Progressing", message = message }
