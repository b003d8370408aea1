"""The names of a StatefulSet's PVCs, which other pods may mount."""

from collections.abc import Iterator

from gitops_gen.kinds.logic import KindLogic
from gitops_gen.kube import objects
from gitops_gen.kube.fields import get_int, get_list, get_str
from gitops_gen.kube.objects import Identity, Manifest

_MOST_REPLICAS = 100


def _claims(stateful_set: Manifest) -> Iterator[Identity]:
    owner = objects.identity(stateful_set)
    replicas = min(get_int(stateful_set, "spec", "replicas", default=1), _MOST_REPLICAS)
    for template in get_list(stateful_set, "spec", "volumeClaimTemplates"):
        for ordinal in range(replicas):
            name = f"{get_str(template, 'metadata', 'name')}-{owner.name}-{ordinal}"
            yield Identity("", "PersistentVolumeClaim", owner.namespace, name)


LOGIC = {"StatefulSet": KindLogic(creates=_claims)}
