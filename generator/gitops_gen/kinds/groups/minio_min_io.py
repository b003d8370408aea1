"""What MinIO's operator refuses although its CRD does not."""

from gitops_gen.kinds.logic import KindLogic, Refusals
from gitops_gen.kube.fields import find_fields, get_int
from gitops_gen.kube.objects import Manifest


def _too_few_volumes(spec: Manifest) -> Refusals:
    for path, pool in find_fields(spec, "pools[]"):
        if get_int(pool, "servers") in (2, 3) and get_int(pool, "volumesPerServer") == 1:
            yield (*path, "volumesPerServer"), "with 2 or 3 servers, each needs at least 2 volumes. Raise the number."


LOGIC = {"Tenant": KindLogic(refusals=_too_few_volumes)}
