-- Critical means that it serves, with a replica down. NotReady is also a step of a first start, so it is no failure.
local phase = (obj.status or {}).phase
local health = { Ready = "Healthy", Critical = "Degraded", Halted = "Suspended" }
return { status = health[phase or ""] or "Progressing", message = phase or "Waiting for KubeDB" }
