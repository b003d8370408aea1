from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gitops_gen.components.component import PlatformSettings
from gitops_gen.model.settings import MountPath, Name, ObjectName, OnRemove, Settings, Size, Url, matching

Word = Annotated[str, matching(r"[\w.-]+", "a name", "Use letters, digits, dashes, dots and _.")]
Host = Annotated[str, matching(r"[\w.:-]+", "a host", "Write a name or an address, with no path.")]
Export = Annotated[str, matching(r"/[^#\n]*", "an exported path", "Start it with / and leave out #.")]


class Nfs(Settings):
    """An export of an NFS server."""

    server: Host
    """Its name or address, as the nodes reach it."""
    path: Export
    """The exported folder."""


class Weka(Settings):
    """A WEKA filesystem, or a directory of one. The nodes that mount it need the WEKA client."""

    filesystem: Word
    """Its name in WEKA."""
    directory: Annotated[str, matching(r"[\w.-]+(/[\w.-]+)*", "a directory", "Leave out the first /.")] | None = None
    """An existing directory; by default the whole filesystem."""
    endpoints: list[Annotated[str, matching(r"[\w.-]+:\d+", "an endpoint", "Write host:port.")]] = Field(min_length=1)
    """The cluster's management addresses."""
    organization: Word = "Root"
    """The WEKA organization of the driver's user."""
    scheme: Literal["https", "http"] = "https"
    """Of the management endpoints."""


class Filestore(Settings):
    """A share of a Google Filestore instance."""

    location: Word
    """Its zone or region."""
    instance: Word
    """The instance's name."""
    share: Word
    """The file share's name."""
    ip: Host
    """The instance's address."""


class Source(Settings):
    nfs: Nfs | None = None
    """The files are on an NFS server."""
    weka: Weka | None = None
    """The files are in WEKA."""
    mount_options: list[str] = []
    """As for `mount -o`, such as nfsvers=4.1."""
    pools: list[str] = []
    """The only pools that can mount it; by default all can."""
    on_remove: OnRemove = "keep"
    """`delete` unprotects a volume's claims, never its files. For a class, a deleted claim's files go too."""


class S3Address(Settings):
    """Where the same files are served as a bucket. It goes into the projects' guides."""

    endpoint: Url
    """The S3 server's address."""
    bucket: Word
    """The bucket that holds the files."""
    ca: str | None = None
    """A PEM file of this repository, if the endpoint's certificate has a private authority."""


class Share(Source):
    """Files that exist already and outlive the cluster. Each namespace that uses them gets a volume and a claim."""

    filestore: Filestore | None = None
    """The files are in Google Filestore."""
    size: Size
    """Shown on the claims. It is no quota."""
    mount_path: MountPath | None = None
    """Where pods mount it; by default `/<name>`."""
    s3: S3Address | None = None
    """Where the same files are served over S3, if they are."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.nfs, self.weka, self.filestore))) != 1:
            raise ValueError('a volume is one of "nfs", "weka" and "filestore". Give exactly one.')
        return self


class FilestoreClass(Settings):
    """Each claim makes a Filestore instance, which is billed."""

    tier: Word = "standard"
    """Filestore's service tier."""
    network: Word = "default"
    """The VPC that the instances join."""


class StorageClass(Source):
    """Gives each claim a directory or an instance of its own."""

    filestore: FilestoreClass | None = None
    """Each claim gets a Google Filestore instance."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.nfs, self.weka, self.filestore))) != 1:
            raise ValueError('a class is one of "nfs", "weka" and "filestore". Give exactly one.')
        return self


class Storage(PlatformSettings):
    """Shared volumes and StorageClasses. Their drivers, `csi-nfs` and `csi-weka`, come with them."""

    default_class: ObjectName | None = None
    """The class for databases, MinIO and apps' own volumes; by default the cluster's default."""
    volumes: dict[Name, Share] = {}
    """Shared volumes, by the name that projects and apps use."""
    classes: dict[Name, StorageClass] = {}
    """StorageClasses to make, by name."""

    def sources(self) -> dict[tuple[str, str], Share | StorageClass]:
        """Every volume and class, by its setting."""
        volumes = {("volumes", name): share for name, share in self.volumes.items()}
        return {**volumes, **{("classes", name): each for name, each in self.classes.items()}}


class SharedVolume(Settings):
    """A namespace's use of a shared volume."""

    claim_name: ObjectName | None = None
    """By default the volume's name."""
    mount_path: MountPath | None = None
    """By default the volume's own."""
    read_only: bool = False
    """Mounts it read-only in generated pods."""
