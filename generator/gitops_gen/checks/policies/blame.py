"""Finds the field to which a denial should point. A policy does not say, so this tries the object's parts."""

import re
from contextlib import suppress

from gitops_gen.checks.policies.policy import Policy
from gitops_gen.kube.cel.expressions import Failed, Unsupported
from gitops_gen.kube.objects import FieldPath, Manifest, dig

_CONTAINER_LISTS = ("containers", "initContainers")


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

    empty = spec | {key: [] for key in _CONTAINER_LISTS}
    if holds_with(empty):
        for key in _CONTAINER_LISTS:
            for index, container in enumerate(spec.get(key, ())):
                if not holds_with(empty | {key: [container]}):
                    return ("spec", key, index, *sorted(words & container.keys())[:1])
    for key in sorted(words & spec.keys()):
        if holds_with({name: value for name, value in spec.items() if name != key}):
            return ("spec", key)
    return ("metadata",) if "metadata" in words else ("spec",)


def _existing(manifest: Manifest, steps: list[str]) -> FieldPath:
    while steps and dig(manifest, *steps) is None:
        steps.pop()
    return tuple(steps)
