"""Changes that replace pods, or take a service down."""

from collections.abc import Iterable, Iterator

from gitops_gen.changes.effects import ANY_KIND, Edit, Effect, deleted, updated
from gitops_gen.changes.fields import Delta, Item
from gitops_gen.kube import objects
from gitops_gen.kube.objects import dig
from gitops_gen.model.changes import Risk

_ROLLING = (("apps", "DaemonSet"), ("apps", "Deployment"), ("apps", "StatefulSet"))
_RUNNING = (*_ROLLING, ("apps", "ReplicaSet"), ("", "ReplicationController"), ("", "Pod"))
_ROUTES = (("", "Service"), ("networking.k8s.io", "Ingress"), ("route.openshift.io", "Route"))
# These hold templates for pods that start later, or describe pods without running any.
_NO_PODS = frozenset(("argoproj.io", "apiextensions.k8s.io", "catalog.kubedb.com", "trainer.kubeflow.org"))
_POD_FIELDS = frozenset(("image", "podTemplate", "containers", "initContainers"))


@updated(*_ROLLING)
def _rollout(edit: Edit) -> Iterator[Effect]:
    old, new = edit.values("spec.replicas", 1)
    if new == 0 and old != 0:
        yield Effect(Risk.DISRUPTIVE, "It is scaled to zero, so its service goes down.")
    deltas = edit.touches("spec.template")
    if not deltas or new == 0:
        return
    strategy = dig(edit.after, "spec", "strategy", "type") or dig(edit.after, "spec", "updateStrategy", "type")
    if strategy == "OnDelete":
        yield Effect(Risk.NONE, "Its strategy is OnDelete: a pod changes only when someone deletes it.")
    elif strategy == "Recreate":
        yield Effect(
            Risk.RESTART, f"Its pods restart, the old ones stopping first: {_causes(deltas)}.", restarts=(edit.id,)
        )
    else:
        yield Effect(Risk.RESTART, f"Its pods roll: {_causes(deltas)}.", restarts=(edit.id,))


@updated(("", "Pod"))
def _pod_image(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec.containers.*.image"):
        yield Effect(Risk.RESTART, "Its containers restart with the new image.")


@updated(("", "ConfigMap"), ("", "Secret"))
def _same_name(edit: Edit) -> Iterator[Effect]:
    if edit.touches("data", "binaryData"):
        yield Effect(Risk.NONE, "Applied in place. That alone restarts no pod that uses it.")


@updated(("batch", "CronJob"))
def _next_run(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec.jobTemplate"):
        yield Effect(Risk.NONE, "It takes effect from the next run.")


@updated(ANY_KIND)
def _operated_pods(edit: Edit) -> Iterator[Effect]:
    if edit.id[:2] in objects.POD_TEMPLATES or edit.id.group in _NO_PODS:
        return
    if deltas := [delta for delta in edit.touches("spec") if _POD_FIELDS.intersection(delta.path)]:
        yield Effect(Risk.RESTART, f"Its operator is likely to replace its pods: {_causes(deltas)}.")


@deleted(*_RUNNING)
def _stopped(edit: Edit) -> Iterator[Effect]:
    others = (edit.id._replace(group=group, kind=kind) for group, kind in _ROLLING if kind != edit.id.kind)
    if heir := next((other for other in others if other in edit.cluster.objects), None):
        yield Effect(Risk.DISRUPTIVE, f"A {heir.kind} takes its place: its pods are replaced, not rolled.")
    elif dig(edit.before, "spec", "replicas") != 0:
        yield Effect(Risk.DISRUPTIVE, "Its pods stop.")


@deleted(*_ROUTES, ("gateway.networking.k8s.io", "Gateway"), ("gateway.networking.k8s.io", "HTTPRoute"))
def _unreachable(edit: Edit) -> Iterator[Effect]:
    yield Effect(Risk.DISRUPTIVE, "Its address stops answering.")


@updated(("", "Service"))
def _cut_off(edit: Edit) -> Iterator[Effect]:
    old, new = edit.values("spec.type", "ClusterIP")
    if old != new and (old == "LoadBalancer" or (old, new) == ("NodePort", "ClusterIP")):
        yield Effect(Risk.DISRUPTIVE, f"It is no longer a {old}, so its address outside the cluster stops answering.")
    old, new = edit.values("spec.selector")
    if edit.alters("spec.selector") and _finds_pods(edit, old) and new and not _finds_pods(edit, new):
        yield Effect(Risk.DISRUPTIVE, "Its new selector matches no workload in Git, so its address stops answering.")


@updated(("networking.k8s.io", "Ingress"))
def _former_hosts(edit: Edit) -> Iterator[Effect]:
    for delta in edit.touches("spec.rules"):
        if delta.after is None and isinstance(host := dig(delta.before, "host"), str):
            yield Effect(Risk.NONE, f"It no longer answers for {host}.", always_said=True)


@updated(("kueue.x-k8s.io", "ClusterQueue"), ("kueue.x-k8s.io", "LocalQueue"))
def _drained_queue(edit: Edit) -> Iterator[Effect]:
    if edit.alters("spec.stopPolicy") and dig(edit.after, "spec", "stopPolicy") == "HoldAndDrain":
        yield Effect(Risk.DISRUPTIVE, "Kueue evicts every job that runs in this queue.")


def _finds_pods(edit: Edit, selector: object) -> bool:
    workloads = (
        manifest
        for other, manifest in edit.cluster.objects.items()
        if other[:2] in _ROLLING and other.namespace == edit.id.namespace
    )
    labels = (dig(each, "spec", "template", "metadata", "labels") for each in workloads)
    return isinstance(selector, dict) and any(
        all(dig(each, key) == value for key, value in selector.items()) for each in labels
    )


def _causes(deltas: Iterable[Delta]) -> str:
    causes = list(dict.fromkeys(map(_cause, deltas)))
    return f"new {', '.join(causes[:4])}{' and more' if causes[4:] else ''}"


def _cause(delta: Delta) -> str:
    if {"configMap", "configMapRef", "configMapKeyRef"}.intersection(delta.path) or "checksum" in delta.path[-1]:
        return "configuration"
    names = [step for step in delta.path if not isinstance(step, Item)]
    nested = [name for name in names if name not in ("spec", "template", "podTemplate", "metadata", "containers")]
    return nested[0] if nested else names[-1]
