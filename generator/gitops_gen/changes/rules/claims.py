"""Whether a PVC may change its size. That depends on its StorageClass, so no description of one kind can say."""

from collections.abc import Iterator

from gitops_gen.changes.effects import Edit, Effect, updated
from gitops_gen.kube import quantity
from gitops_gen.kube.objects import Identity
from gitops_gen.model.changes import Risk


@updated(("", "PersistentVolumeClaim"))
def _resized(edit: Edit) -> Iterator[Effect]:
    old_size, new_size = edit.values("spec.resources.requests.storage")
    old_class, class_name = edit.values("spec.storageClassName")
    storage_class = edit.cluster.objects.get(Identity("storage.k8s.io", "StorageClass", "", str(class_name)))
    if old_class is None and class_name is not None:
        reason = f'The API server will refuse it, unless "{class_name}" is the class that the PVC got.'
        yield Effect(Risk.BLOCKED, reason)
    if quantity.is_less(new_size, old_size):
        yield Effect(Risk.BLOCKED, f"The API server will refuse it: a PVC cannot shrink ({old_size} to {new_size}).")
    elif quantity.is_less(old_size, new_size):
        if class_name == "" or (storage_class and not storage_class.get("allowVolumeExpansion")):
            reason = "a PVC can grow only if it has a StorageClass that allows expansion."
            yield Effect(Risk.BLOCKED, f"The API server will refuse it: {reason}")
        else:
            yield Effect(
                Risk.NONE, f"The volume grows{'' if storage_class else ', if its StorageClass allows expansion'}."
            )
