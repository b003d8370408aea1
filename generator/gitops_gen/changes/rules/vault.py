"""When the Vault Secrets Operator restarts the `rolloutRestartTargets` of a secret, although no value was rotated."""

from collections.abc import Iterator

from gitops_gen.changes import needs
from gitops_gen.changes.effects import Edit, Effect, TargetCluster, updated
from gitops_gen.changes.fields import Delta
from gitops_gen.kinds.groups.secrets_hashicorp_com import GROUP, SECRET_KINDS, restart_targets
from gitops_gen.kube.objects import Manifest, dig, identity
from gitops_gen.model.changes import Risk

# The API server fills these in, so to write one out makes no new generation.
_DEFAULTS = {
    ("spec", "hmacSecretData"): True,
    ("spec", "renewalPercent"): 67,
    ("spec", "destination", "create"): False,
    ("spec", "destination", "overwrite"): False,
}
_ISSUED_ANEW = ("VaultDynamicSecret", "VaultPKISecret")


@updated(*SECRET_KINDS)
def _edited(edit: Edit) -> Iterator[Effect]:
    if _changes_spec(edit):
        yield from _restart(edit.cluster, [edit.after], "at any change of this spec, even if no value changes")
    elif edit.id.kind in _ISSUED_ANEW and edit.touches("metadata.labels", "metadata.annotations"):
        yield from _restart(edit.cluster, [edit.after], "as a new label or annotation makes it ask Vault anew")


@updated((GROUP, "SecretTransformation"))
def _transformed(edit: Edit) -> Iterator[Effect]:
    users = [each for each in _secrets(edit.cluster) if edit.id in needs.of(edit.cluster.kinds, each)]
    if _changes_spec(edit):
        yield from _restart(edit.cluster, users, "if this changes the content of their Secrets")


@updated((GROUP, "VaultAuth"), (GROUP, "VaultConnection"))
def _logged_in_anew(edit: Edit) -> Iterator[Effect]:
    users = [
        each
        for each in _secrets(edit.cluster)
        if each["kind"] == "VaultDynamicSecret"
        and edit.id in needs.with_login(edit.cluster.kinds, each, edit.cluster.objects)
    ]
    if _changes_spec(edit):
        yield from _restart(edit.cluster, users, "as their dynamic secrets are issued anew after the next login")


def _changes_spec(edit: Edit) -> bool:
    return not all(map(_spells_default, edit.touches("spec")))


def _spells_default(delta: Delta) -> bool:
    return [value for value in (delta.before, delta.after) if value is not None] == [_DEFAULTS.get(delta.path)]


def _secrets(cluster: TargetCluster) -> list[Manifest]:
    return [manifest for each, manifest in cluster.objects.items() if each[:2] in SECRET_KINDS]


def _restart(cluster: TargetCluster, secrets: list[Manifest], when: str) -> Iterator[Effect]:
    targets = []
    for secret in secrets:
        # The password of a static role is compared first, as a rotation is.
        if identity(secret).kind == "VaultDynamicSecret" and dig(secret, "spec", "allowStaticCreds"):
            continue
        targets += [each for each in restart_targets(secret) if each not in cluster.added]
    if names := ", ".join(dict.fromkeys(f"{each.kind}/{each.name}" for each in targets)):
        yield Effect(Risk.RESTART, f"The operator restarts {names} {when}.", always_said=True, restarts=tuple(targets))
