"""The Secrets that a StorageClass hands to its CSI driver, each named by a pair of parameters."""

from collections.abc import Iterator

from gitops_gen.kinds.logic import KindLogic
from gitops_gen.kube.fields import get_map, get_str
from gitops_gen.kube.objects import FieldPath, Identity, Manifest


def _secrets(storage_class: Manifest) -> Iterator[tuple[FieldPath, Identity]]:
    parameters = get_map(storage_class, "parameters")
    for key in parameters:
        if key.endswith("-secret-name"):
            namespace = get_str(parameters, key.removesuffix("-name") + "-namespace")
            yield ("parameters", key), Identity("", "Secret", namespace, get_str(parameters, key))


LOGIC = {"StorageClass": KindLogic(references=_secrets)}
