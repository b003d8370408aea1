"""What the API server stores and the scheduler places, but the node then cannot start."""

import re
from collections.abc import Iterator

from gitops_gen.checks import pods
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import get_map, get_quantities, get_str
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.findings import Finding

CANNOT_START = Rule(
    "container-cannot-start",
    "error",
    "The API server accepts a malformed image name, a memory limit of a few bytes, and root together with "
    "`runAsNonRoot`. The node does not.",
    "Change the field as the message says.",
)
_IMAGE = re.compile(
    r"((?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(:[0-9]+)?/)?"
    r"[a-z0-9]+(([./_]|__|-+)[a-z0-9]+)*"
    r"(:\w[\w.-]{0,127})?"
    r"(@sha(256:[0-9a-f]{64}|384:[0-9a-f]{96}|512:[0-9a-f]{128}))?",
    re.ASCII,
)
_PLACEHOLDER = re.compile(r"[$<{%]|[A-Z]{3}")
_TOO_LITTLE_MEMORY = 2**18


@check(CANNOT_START)
def containers(scope: Scope) -> Iterator[Finding]:
    for pod in pods.of(scope):
        for at, container in pod.containers:
            # An image with space around it is the API server's to refuse, and a blank one is filled in by OpenShift.
            if (image := get_str(container, "image").strip()) and not _IMAGE.fullmatch(image):
                message = (
                    f'"{image}" is not an image name. Write registry/name:tag, with no scheme, the name in lower case, '
                    "and only letters, digits and _ . - in the tag."
                )
                may_be_filled_in = scope.fragment and _PLACEHOLDER.search(image)
                yield CANNOT_START.at(
                    pod.owner, message, (*at, "image"), severity="warning" if may_be_filled_in else None
                )
            yield from _memory(pod, at)
            yield from _root(pod, at, container)


def _memory(pod: Pod, at: FieldPath) -> Iterator[Finding]:
    """`512m` is half a byte, and `512` is not much more."""
    written = get_map(pod.owner.manifest, *at, "resources")
    for side in ("limits", "requests"):
        value = dig(written, side, "memory")
        if str(value).endswith("i") or not 0 < get_quantities(written, side).get("memory", 0) < _TOO_LITTLE_MEMORY:
            continue
        if side == "limits" or str(value).endswith("m"):
            message = f"memory {value} counts in bytes, and m is a thousandth of one. Write the unit as Mi or Gi."
            field = (*at, "resources", side, "memory")
            yield CANNOT_START.at(pod.owner, message, field, severity=None if side == "limits" else "warning")
            return


def _root(pod: Pod, at: FieldPath, container: Manifest) -> Iterator[Finding]:
    own = get_map(container, "securityContext")
    context = get_map(pod.spec, "securityContext") | {key: value for key, value in own.items() if value is not None}
    if context.get("runAsNonRoot") is True and context.get("runAsUser") == 0:
        place = at if "runAsUser" in own else (*pod.path, "spec")
        message = "runAsUser is 0, which runAsNonRoot forbids. Choose another user, or set runAsNonRoot: false here."
        yield CANNOT_START.at(pod.owner, message, (*place, "securityContext", "runAsUser"))
