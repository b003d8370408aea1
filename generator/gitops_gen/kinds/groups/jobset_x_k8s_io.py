"""What JobSet's webhook refuses although its CRD does not."""

from gitops_gen.kinds.logic import KindLogic, Refusals
from gitops_gen.kube.fields import find_strings
from gitops_gen.kube.objects import Manifest

_NAME_A_JOB = (
    "successPolicy.targetReplicatedJobs[]",
    "failurePolicy.rules[].targetReplicatedJobs[]",
    "coordinator.replicatedJob",
    "replicatedJobs[].dependsOn[].name",
)


def _unknown_jobs(spec: Manifest) -> Refusals:
    jobs = [name for _, name in find_strings(spec, "replicatedJobs[].name")]
    for pattern in _NAME_A_JOB:
        for path, name in find_strings(spec, pattern):
            if name not in jobs:
                yield path, f'there is no replicated job "{name}". Use one of: {", ".join(jobs)}.'


LOGIC = {"JobSet": KindLogic(refusals=_unknown_jobs)}
