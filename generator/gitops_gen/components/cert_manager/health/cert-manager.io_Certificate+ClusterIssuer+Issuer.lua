-- Argo CD's own check fails a sync on the Ready=False that these have for a moment, before their Secret is written.
local conditions = {}
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  conditions[condition.type] = condition
end
local issuing, ready = conditions.Issuing or {}, conditions.Ready or {}
if issuing.status == "True" then
  return { status = "Progressing", message = issuing.message }
end
local verdicts = { True = "Healthy", False = "Degraded" }
return { status = verdicts[ready.status or ""] or "Progressing", message = ready.message or "Waiting for cert-manager" }
