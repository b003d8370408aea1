"""What site.yaml says about MinIO, and what any owner says about its bucket."""

import re
from typing import Annotated, Self

from pydantic import PositiveInt, model_validator

from gitops_gen.components.component import PlatformSettings
from gitops_gen.components.shared.routes import Host
from gitops_gen.model.resources import Resources
from gitops_gen.model.settings import ObjectName, Settings, Size, matching, must, or_names

ACCESS_KEY, SECRET_KEY = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"


def is_bucket_name(text: str) -> bool:
    return bool(re.fullmatch(r"(?=.{3,63}$)(?![\d.]+$)[a-z0-9]+((-+|\.)[a-z0-9]+)*", text))


BucketName = Annotated[
    str, must(is_bucket_name, "a valid bucket name", "Use 3 to 63 lower-case letters, digits, dashes and dots.")
]
PinnedImage = Annotated[
    str, matching(r"\w[\w.:/-]*(:[\w.-]+|@sha256:[0-9a-f]{64})", "an image with a tag", "Write registry/name:tag.")
]


class SiteBucket(Settings):
    """A bucket that belongs to no app, with a user that reaches only it."""

    expire_days: PositiveInt | None = None
    """Objects are deleted this many days after they were written. By default never, but 30 for review copies."""


class Bucket(SiteBucket):
    """A bucket in the site's object store, with a user that reaches only it. Removing it deletes no object."""

    name: BucketName | None = None
    """By default the names of its owner and of the environment, as in portal-prod."""


class Minio(PlatformSettings):
    """MinIO in the cluster. Upstream is archived, so prefer `s3` where the site has an endpoint."""

    image: PinnedImage
    """The server's image. There is no default, since upstream no longer publishes any."""
    client_image: PinnedImage | None = None
    """An image with `mc` and a shell, for the Jobs that make buckets; by default the server's."""
    servers: PositiveInt = 1
    """How many pods. It cannot change later."""
    volumes_per_server: PositiveInt | None = None
    """By default 1, or 2 with two or three servers. It cannot change later."""
    size: Size = "100Gi"
    """The storage of one server, shared evenly among its volumes."""
    storage_class: ObjectName | None = None
    """By default the site's `defaultClass`."""
    resources: Resources = Resources.model_construct()
    """Of one server; by default 500m of CPU and 2Gi of memory."""
    pool: str | None = None
    """The pool to run on; by default any without taints."""
    host: Host | None = None
    """A name under which the S3 API is served outside the cluster."""
    buckets: Annotated[dict[BucketName, SiteBucket], or_names(SiteBucket)] = {}
    """Buckets besides those of apps and components."""

    @property
    def volumes(self) -> int:
        return self.volumes_per_server or (2 if self.servers in (2, 3) else 1)

    @model_validator(mode="after")
    def _has_enough_volumes(self) -> Self:
        if self.servers in (2, 3) and self.volumes < 2:
            raise ValueError('with two or three servers, MinIO needs two volumes on each. Raise "volumesPerServer".')
        return self
