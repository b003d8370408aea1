-- Degraded fails a sync, and an operator often reports an error while what it needs is still on its way.
local verdict = check()
if verdict.status == "Degraded" and obj.metadata.creationTimestamp ~= nil then
  local os = require("os")
  local utc = os.date("!*t")
  utc.min, utc.isdst = utc.min - 5, nil
  if obj.metadata.creationTimestamp > os.date("%Y-%m-%dT%H:%M:%SZ", os.time(utc)) then
    verdict.status = "Progressing"
  end
end
return verdict
