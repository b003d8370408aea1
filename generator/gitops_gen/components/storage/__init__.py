"""StorageClasses and WEKA's credentials. Volumes and claims belong to the units that use them: see `claims`."""

from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.components.storage import drivers
from gitops_gen.components.storage.settings import Storage, StorageClass, Weka
from gitops_gen.components.vault import delivery
from gitops_gen.kube import objects
from gitops_gen.kube.objects import FieldPath, Manifest
from gitops_gen.model.secrets import SecretKey
from gitops_gen.model.site import Environment
from gitops_gen.model.units import Unit

_WEKA_OPERATIONS = ("provisioner", "controller-publish", "controller-expand", "node-stage", "node-publish")


def _drivers(settings: Storage, env: Environment) -> list[str]:
    sources = settings.sources().values()
    used = {"csi-nfs": any(each.nfs for each in sources), "csi-weka": any(each.weka for each in sources)}
    return [name for name in used if used[name] and settings.managed]


def build(settings: Storage, ctx: Context) -> None:
    if settings.default_class and settings.default_class not in settings.classes:
        ctx.requires("block storage, for databases and other volumes", f"StorageClass/{settings.default_class}")
    if not ctx.env.is_admin:
        return
    has_weka = any(source.weka for source in settings.sources().values())
    unit = ctx.unit(pod_security="restricted" if has_weka else None, needs=_drivers(settings, ctx.env))
    for at, source in settings.sources().items():
        ctx.pools(source.pools, (*at, "pools"))
        if source.filestore or not settings.managed:
            ctx.requires(f"the CSI driver for {at[1]}", f"CSIDriver/{drivers.name_of(source)}")
        if source.weka:
            ctx.requires(f"the WEKA client on the nodes of {', '.join(source.pools) or 'every pool'}")
            _add_weka_login(ctx, unit, source.weka, at)
        if isinstance(source, StorageClass):
            unit.add(_storage_class(ctx, at[1], source), at)
        elif source.s3 and source.s3.ca:
            ctx.read(source.s3.ca, (*at, "s3", "ca"))


def _add_weka_login(ctx: Context, unit: Unit, weka: Weka, at: FieldPath) -> None:
    keys = [
        SecretKey("WEKA_USERNAME", "provided", "a WEKA user with the CSI role"),
        SecretKey("WEKA_PASSWORD", "provided", "that user's password"),
    ]
    templates = {
        "username": delivery.value("WEKA_USERNAME"),
        "password": delivery.value("WEKA_PASSWORD"),
        "organization": delivery.literal(weka.organization),
        "endpoints": ",".join(weka.endpoints),
        "scheme": weka.scheme,
    }
    delivery.deliver(ctx, unit, drivers.weka_secret(at), keys, (*at, "weka"), templates=templates)


def _storage_class(ctx: Context, name: str, source: StorageClass) -> Manifest:
    parameters: dict[str, str] = {}
    if source.nfs:
        # With a fixed directory, deleting one claim would remove everybody's files.
        directory = "${pvc.metadata.namespace}/${pv.metadata.name}"
        parameters = {"server": source.nfs.server, "share": source.nfs.path, "subDir": directory}
    elif source.weka:
        parameters = {"volumeType": "dir/v1", "filesystemName": source.weka.filesystem, "capacityEnforcement": "HARD"}
        for operation in _WEKA_OPERATIONS:
            parameters[f"csi.storage.k8s.io/{operation}-secret-name"] = drivers.weka_secret(("classes", name))
            parameters[f"csi.storage.k8s.io/{operation}-secret-namespace"] = ctx.namespace
    elif source.filestore:
        parameters = {"tier": source.filestore.tier, "network": source.filestore.network}
    return objects.make(
        "storage.k8s.io/v1",
        "StorageClass",
        name,
        provisioner=drivers.name_of(source),
        parameters=parameters,
        reclaimPolicy="Retain" if source.on_remove == "keep" else "Delete",
        allowVolumeExpansion=True,
        mountOptions=source.mount_options,
    )


COMPONENT = Component("storage", Storage, build, implies=_drivers)
