"""The keys of the Secret that a SealedSecret makes."""

from gitops_gen.kinds.logic import KindLogic
from gitops_gen.kube.fields import get_map
from gitops_gen.kube.objects import Manifest


def _keys(spec: Manifest) -> set[str]:
    return {*get_map(spec, "encryptedData"), *get_map(spec, "template", "data")}


LOGIC = {
    "SealedSecret": KindLogic(
        secret_keys=lambda spec: _keys(spec) or None, may_have_key=lambda spec, key: key in _keys(spec)
    )
}
