"""How each CSI driver is addressed."""

from gitops_gen.components.storage.settings import Share, StorageClass
from gitops_gen.kube.objects import FieldPath, Manifest
from gitops_gen.model.site import Environment

_KUBELET_FOLDERS = {"microk8s": "/var/snap/microk8s/common/var/lib/kubelet"}


def name_of(source: Share | StorageClass) -> str:
    return "nfs.csi.k8s.io" if source.nfs else "csi.weka.io" if source.weka else "filestore.csi.storage.gke.io"


def weka_secret(at: FieldPath) -> str:
    section, name = at
    return f"weka-{name}" if section == "volumes" else f"weka.class.{name}"


def kubelet_folder(env: Environment) -> str | None:
    """Where the kubelet lives, if not in the usual place."""
    return _KUBELET_FOLDERS.get(env.cluster.distribution)


def volume_source(name: str, share: Share, volume: str, secrets_namespace: str) -> Manifest:
    """The `csi` block of a static PersistentVolume."""
    source: Manifest = {"driver": name_of(share)}
    if nfs := share.nfs:
        # The kubelet tells volumes apart by their handles, so each gets its own.
        source["volumeHandle"] = f"{nfs.server}#{nfs.path.strip('/')}##{volume}"
        source["volumeAttributes"] = {"server": nfs.server, "share": nfs.path}
    elif weka := share.weka:
        address = f"dir/v1/{weka.filesystem}/{weka.directory}" if weka.directory else f"weka/v2/{weka.filesystem}"
        source["volumeHandle"] = address
        for use in ("controllerPublishSecretRef", "nodeStageSecretRef", "nodePublishSecretRef"):
            source[use] = {"name": weka_secret(("volumes", name)), "namespace": secrets_namespace}
    elif filestore := share.filestore:
        source["volumeHandle"] = f"modeInstance/{filestore.location}/{filestore.instance}/{filestore.share}"
        source["volumeAttributes"] = {"ip": filestore.ip, "volume": filestore.share}
    return source
