"""A flavor for each pool, and the tables of quota that queues and their cohort are made of."""

from collections.abc import Mapping
from fractions import Fraction

from gitops_gen.components import nodes
from gitops_gen.kube import objects, quantity
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.pools import Pool
from gitops_gen.model.site import Environment

API = "kueue.x-k8s.io/v1beta2"
COHORT = "projects"
TOPOLOGY = "nodes"
_BYTES = ("memory", "ephemeral-storage")
_ANY_DISK = 1024**5
_ANY_COUNT = 1000

Amounts = Mapping[str, Mapping[str, int | Fraction]]
"""By pool, then by resource."""


def pools(env: Environment) -> dict[str, Pool]:
    """Kueue tries flavors in order, so those without GPUs come first."""
    return dict(sorted(nodes.for_jobs(env).items(), key=lambda item: (bool(item[1].gpus), item[0])))


def flavor(name: str, pool: Pool, *, has_topology: bool) -> Manifest:
    spec = {
        "nodeLabels": dict(pool.node_selector),
        "nodeTaints": [taint.model_dump(exclude=set() if taint.value else {"value"}) for taint in pool.taints],
        "topologyName": TOPOLOGY if has_topology else None,
    }
    return objects.make(API, "ResourceFlavor", name, spec=compact(spec))


def uncontested(env: Environment, pool_name: str) -> dict[str, int | Fraction]:
    """A job that asks for a resource its queue lacks waits for ever. Only GPUs are shared out, so these are ample."""
    pool = env.pools[pool_name]
    count = _ANY_COUNT if pool.count is None else pool.count
    totals = {"cpu": quantity.parse(pool.cpu) * count, "memory": quantity.parse(pool.memory) * count}
    return {**totals, "ephemeral-storage": _ANY_DISK}


def resource_groups(env: Environment, nominal: Amounts, borrowing: Amounts) -> list[Manifest]:
    """One group, so that all of a pod's resources come from one pool. Each flavor lists them all, in one order."""
    devices = sorted({resource for name in env.pools for resource in nodes.devices_for(env, name, 0)})
    covered = ["cpu", *_BYTES, *devices]

    def entry(name: str, resource: str) -> Manifest:
        found = {
            "name": resource,
            "nominalQuota": quantity.text(nominal[name].get(resource, 0), binary=resource in _BYTES),
        }
        if resource in borrowing.get(name, {}):
            found["borrowingLimit"] = quantity.text(borrowing[name][resource])
        return found

    listed = [{"name": name, "resources": [entry(name, resource) for resource in covered]} for name in nominal]
    return [{"coveredResources": covered, "flavors": listed}]
