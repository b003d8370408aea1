"""Finds the field to which a denial should point. A policy does not say, so this tries the object's parts."""

import re
from contextlib import suppress

from gitops_gen.checks.pods import Pod
from gitops_gen.checks.policies.policy import Policy
from gitops_gen.kinds.workloads import CONTAINER_LISTS
from gitops_gen.kube.cel.expressions import Failed, Unsupported
from gitops_gen.kube.objects import FieldPath, Manifest, dig


def field(policy: Policy, validation: int, data: Manifest) -> FieldPath:
    if validation < 0:
        return ()
    source, manifest = policy.source(validation), data["object"]
    if manifest.get("kind") != "Pod":
        chains = re.findall(r"\bobject((?:\.\??\w+)+)", source)
        return max((_existing(manifest, re.findall(r"\w+", chain)) for chain in chains), key=len, default=())

    spec, words = manifest["spec"], set(re.findall(r"\w+", source)) - {"name"}

    def holds_with(changed: Manifest) -> bool:
        with suppress(Failed, Unsupported):
            return policy.holds(validation, data | {"object": manifest | {"spec": changed}})
        return False

    empty = spec | {key: [] for key in CONTAINER_LISTS}
    if holds_with(empty):
        for key in CONTAINER_LISTS:
            for index, container in enumerate(spec.get(key, ())):
                if not holds_with(empty | {key: [container]}):
                    return ("spec", key, index, *sorted(words & container.keys())[:1])
    for key in sorted(words & spec.keys()):
        if holds_with({name: value for name, value in spec.items() if name != key}):
            return ("spec", key)
    return ("metadata",) if "metadata" in words else ("spec",)


def stated_field(pod: Pod, culprit: FieldPath) -> FieldPath | None:
    """Where the owner of a partial pod states the field to blame. None if the operator may yet put it right."""
    if len(culprit) == 2:
        return (*pod.path, *culprit)
    if len(culprit) != 4:  # something is lacking
        return None
    container, key = dig(pod.manifest, *culprit[:3]), culprit[3]
    if key not in container or (key == "resources" and pod.unknown_amounts(container)):
        return None
    return next((*path, key) for path, each in pod.containers if each is container)


def _existing(manifest: Manifest, steps: list[str]) -> FieldPath:
    while steps and dig(manifest, *steps) is None:
        steps.pop()
    return tuple(steps)
