-- Degraded fails a sync, and an operator often reports an error while what it needs is still on its way.
local verdict, created = check(), (obj.metadata or {}).creationTimestamp
if verdict.status == "Degraded" and created ~= nil then
  local os = require("os")
  local utc = os.date("!*t")
  utc.min, utc.isdst = utc.min - 5, nil
  if created > os.date("%Y-%m-%dT%H:%M:%SZ", os.time(utc)) then
    verdict.status = "Progressing"
  end
end
return verdict
