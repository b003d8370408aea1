"""NFS, through csi-driver-nfs."""

from typing import Annotated

from gitops_gen.components.storage.drivers import ClassDriver, Host, StorageEntry, VolumeDriver
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.settings import matching

Export = Annotated[str, matching(r"/[^#\n]*", "an exported path", "Start it with / and leave out #.")]


class Nfs(VolumeDriver, ClassDriver):
    """An export of an NFS server."""

    component = "csi-nfs"

    server: Host
    """Its name or address, as the nodes reach it."""
    path: Export
    """The exported folder."""

    def driver_name(self) -> str:
        return "nfs.csi.k8s.io"

    def volume_source(self, entry: StorageEntry, volume_name: str) -> Manifest:
        return {
            # The kubelet tells volumes apart by their handles, so each gets its own.
            "volumeHandle": f"{self.server}#{self.path.strip('/')}##{volume_name}",
            "volumeAttributes": {"server": self.server, "share": self.path},
        }

    def class_parameters(self, entry: StorageEntry) -> dict[str, str]:
        # With a fixed directory, deleting one claim would remove everybody's files.
        directory = "${pvc.metadata.namespace}/${pv.metadata.name}"
        return {"server": self.server, "share": self.path, "subDir": directory}
