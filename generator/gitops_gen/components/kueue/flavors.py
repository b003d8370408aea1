"""A flavor for each pool, and the tables of quota that queues and their cohort are made of."""

import itertools
from collections.abc import Mapping
from fractions import Fraction

from gitops_gen.components.kueue.settings import Kueue
from gitops_gen.components.shared import nodes
from gitops_gen.kube import objects, quantity, selectors
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.pools import Pool, Taint, tolerations
from gitops_gen.model.site import Environment

API = "kueue.x-k8s.io/v1beta2"
COHORT = "projects"
TOPOLOGY = "nodes"
OTHER_NODES = "other.nodes"
"""The flavor for nodes that the site does not describe. No pool can have this name."""
_BYTES = ("memory", "ephemeral-storage")
_ANY_DISK = 1024**5
_ANY_COUNT = 1000
_ANY_CPUS = 100_000

Amounts = Mapping[str, Mapping[str, int | Fraction]]
"""By pool, then by resource."""


def pools(env: Environment) -> dict[str, Pool]:
    """Kueue tries flavors in order, so those without GPUs come first."""
    return dict(sorted(nodes.for_jobs(env).items(), key=lambda item: (bool(item[1].gpus), item[0])))


def has_other_nodes(env: Environment, kueue: Kueue) -> bool:
    """Whether a pod that tolerates nothing would find no flavor. One without topology would turn that off for all."""
    job_pools = pools(env).values()
    return bool(job_pools) and all(map(_blocking_taints, job_pools)) and not kueue.topology


def _blocking_taints(pool: Pool) -> list[Taint]:
    return [taint for taint in pool.taints if taint.effect != "PreferNoSchedule"]


def on_other_nodes() -> dict[str, int | Fraction]:
    """Their size is not known, so this rations nothing."""
    return {"cpu": _ANY_CPUS, "memory": _ANY_DISK, "ephemeral-storage": _ANY_DISK}


def flavor(name: str, pool: Pool, *, has_topology: bool) -> Manifest:
    spec = {
        "nodeLabels": dict(pool.node_selector),
        "nodeTaints": [taint.model_dump(exclude=set() if taint.value else {"value"}) for taint in pool.taints],
        "topologyName": TOPOLOGY if has_topology else None,
    }
    return objects.make(API, "ResourceFlavor", name, spec=compact(spec))


def affinity(env: Environment, pool_name: str) -> Manifest:
    """Node affinity that keeps Kueue from giving a pod of this pool the flavor of another.

    Kueue compares only a flavor's own label keys, and then adds its labels to the pod's selector. So a flavor with
    other keys fits, and leaves the pod no node. Pools share no nodes, so ours lack some label of each such flavor.
    """
    own, known = env.pools[pool_name], nodes.labels(env, pool_name)
    choices = []
    for other in pools(env).values():
        differing = [(key, value) for key, value in other.node_selector.items() if known.get(key) != value]
        if differing and _is_open_to(other, own):
            # One label that our nodes are known to lack is enough. Otherwise any of them may be the one.
            surely_lacking = [(key, value) for key, value in differing if key in known]
            choices.append(surely_lacking[:1] or differing)
    if not choices:
        return {}
    terms = []
    for lacking in dict.fromkeys(frozenset(each) for each in itertools.product(*choices)):
        values: dict[str, list[str]] = {}
        for key, value in sorted(lacking):
            values.setdefault(key, []).append(value)
        terms.append({"matchExpressions": [{"key": key, "operator": "NotIn", "values": values[key]} for key in values]})
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def _is_open_to(other: Pool, own: Pool) -> bool:
    """Whether the flavor of `other` fits a pod that has only the selector and tolerations of `own`."""
    if any(own.node_selector.get(key, value) != value for key, value in other.node_selector.items()):
        return False
    for taint in _blocking_taints(other):
        if not any(selectors.tolerates(each, taint.key, taint.value, taint.effect) for each in tolerations([own])):
            return False
    return True


def uncontested(env: Environment, pool_name: str) -> dict[str, int | Fraction]:
    """A job that asks for a resource its queue lacks waits for ever. Only GPUs are shared out, so these are ample."""
    pool = env.pools[pool_name]
    count = _ANY_COUNT if pool.count is None else pool.count
    totals = {"cpu": quantity.parse(pool.cpu) * count, "memory": quantity.parse(pool.memory) * count}
    return {**totals, "ephemeral-storage": _ANY_DISK}


def resource_groups(env: Environment, nominal: Amounts, borrowing: Amounts) -> list[Manifest]:
    """One group, so that all of a pod's resources come from one pool. Each flavor lists them all, in one order."""
    devices: set[str] = set()
    for name in env.pools:
        devices.update(nodes.devices_for(env, name, 0))
    covered = ["cpu", *_BYTES, *sorted(devices)]

    def entry(name: str, resource: str) -> Manifest:
        found = {
            "name": resource,
            "nominalQuota": quantity.text(nominal[name].get(resource, 0), binary=resource in _BYTES),
        }
        if resource in borrowing.get(name, {}):
            found["borrowingLimit"] = quantity.text(borrowing[name][resource])
        return found

    listed = []
    for name in nominal:
        listed.append({"name": name, "resources": [entry(name, resource) for resource in covered]})
    return [{"coveredResources": covered, "flavors": listed}]
