"""Google Filestore, through the driver that GKE brings."""

from gitops_gen.components.storage.drivers import ClassDriver, Host, StorageEntry, VolumeDriver, Word
from gitops_gen.kube.objects import Manifest

_DRIVER = "filestore.csi.storage.gke.io"


class Filestore(VolumeDriver):
    """A share of a Google Filestore instance."""

    location: Word
    """Its zone or region."""
    instance: Word
    """The instance's name."""
    share: Word
    """The file share's name."""
    ip: Host
    """The instance's address."""

    def driver_name(self) -> str:
        return _DRIVER

    def volume_source(self, entry: StorageEntry, volume_name: str) -> Manifest:
        return {
            "volumeHandle": f"modeInstance/{self.location}/{self.instance}/{self.share}",
            "volumeAttributes": {"ip": self.ip, "volume": self.share},
        }


class FilestoreClass(ClassDriver):
    """Each PVC makes a Filestore instance, which is billed."""

    tier: Word = "standard"
    """Filestore's service tier."""
    network: Word = "default"
    """The VPC that the instances join."""

    def driver_name(self) -> str:
        return _DRIVER

    def class_parameters(self, entry: StorageEntry) -> dict[str, str]:
        return {"tier": self.tier, "network": self.network}
