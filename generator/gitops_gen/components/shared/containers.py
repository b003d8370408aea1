"""Parts of containers and pods that many components write. They pass Pod Security `restricted` and the limit policy."""

import re
from collections.abc import Mapping

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.site import Environment

NOBODY = 65534
DEFAULT_SECCOMP = {"seccompProfile": {"type": "RuntimeDefault"}}
NO_PRIVILEGES = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
RESTRICTED = {"runAsNonRoot": True, **NO_PRIVILEGES, **DEFAULT_SECCOMP}
"""A container's security context that needs nothing of its pod's."""


def pod_security(
    env: Environment, user: int = NOBODY, ids: tuple[str, ...] = ("runAsUser", "runAsGroup", "fsGroup")
) -> Manifest:
    """A pod's security context, with `user` as each of the `ids`. OpenShift chooses them itself, and refuses others."""
    return {"runAsNonRoot": True, **dict.fromkeys(() if env.cluster.is_openshift else ids, user), **DEFAULT_SECCOMP}


def exactly(cpu: str, memory: str) -> Manifest:
    amounts = {"cpu": cpu, "memory": memory}
    return {"requests": amounts, "limits": amounts}


def default_resources(name: str, namespace: str, amounts: dict[str, str]) -> Manifest:
    """A LimitRange that gives these, as request and limit, to a container that names none."""
    limits = [{"type": "Container", "default": amounts, "defaultRequest": amounts}]
    return objects.make("v1", "LimitRange", name, namespace, spec={"limits": limits})


def variables(texts: Mapping[str, str], secrets: Mapping[str, tuple[str, str]] = {}) -> list[Manifest]:
    """`secrets` gives a Secret and one of its keys for each variable. Nothing is escaped."""
    plain: list[Manifest] = [{"name": name, "value": text} for name, text in texts.items()]
    return plain + [secret_variable(name, *source) for name, source in secrets.items()]


def secret_variable(name: str, secret: str, key: str) -> Manifest:
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}


def verbatim(text: str) -> str:
    """The kubelet expands `$(NAME)` and halves `$$` in commands and variables. This comes through it as it was."""
    return re.sub(r"\$(?=[$(])", "$$", text)


def expandable(text: str) -> str:
    """As `verbatim`, except that `$(NAME)` is left for the kubelet to expand."""
    return text.replace("$$", "$$$$")
