"""What a rehearsal can find."""

from gitops_gen.kube.objects import FieldPath
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

REFUSED = "rehearsal-refused"
CLAIM_NOT_BOUND = "rehearsal-claim-not-bound"
POD_NOT_CREATED = "rehearsal-pod-not-created"
POD_NOT_PLACED = "rehearsal-pod-not-placed"
STALLED = "rehearsal-stalled"
DRIFTS = "rehearsal-drifts"
RETRIED = "rehearsal-retried"
ORPHANED = "rehearsal-orphaned"
UNFORESEEN = "rehearsal-unforeseen"
RULES = (REFUSED, CLAIM_NOT_BOUND, POD_NOT_CREATED, POD_NOT_PLACED, STALLED, DRIFTS, RETRIED, ORPHANED, UNFORESEEN)
_MAX_LENGTH = 600  # a changed Job's template comes back whole


def finding(rule: str, resource: Resource, message: str, field: FieldPath = ()) -> Finding:
    return Finding(rule, "error", shortened(message), resource.origin, str(resource.id), field)


def shortened(message: str) -> str:
    return f"{message[: _MAX_LENGTH - 150]} ... {message[-150:]}" if len(message) > _MAX_LENGTH else message
