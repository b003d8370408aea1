-- This covers its BackupStorage. A check of that would hold up the workloads, and stay red on a leftover.
local os = require("os")
local status = obj.status or {}
if (obj.spec or {}).paused then
  -- Suspended would keep a sync waiting.
  return { status = "Healthy", message = "Paused: no backups are taken" }
end
if status.phase == "Ready" then
  return { status = "Healthy" }
end

local message = status.phase or "Waiting for KubeStash"
local function explain(reason)
  if reason ~= nil and reason ~= "" then
    message = message .. ": " .. reason
  end
end
for _, condition in ipairs(status.conditions or {}) do
  explain(condition.status == "False" and condition.message or nil)
end
for _, backend in ipairs(status.backends or {}) do
  if backend.ready == false then
    explain((backend.storage or {}).reason or "see its BackupStorage")
  end
end
for _, repository in ipairs(status.repositories or {}) do
  explain(repository.reason)
end

-- NotReady is also a step of a first start, which gets ten minutes.
local created = (obj.metadata or {}).creationTimestamp
local is_late = created ~= nil and created < os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - 600)
return { status = (is_late or status.phase == "Invalid") and "Degraded" or "Progressing", message = message }
