"""Fields that a cluster adds to a part of an object which Git owns whole, so that Argo CD sees them as drift.

Server-side apply merges most maps field by field. A CRD can declare a map atomic, and its lists are atomic unless it
says otherwise. `render` allows for these fields, and `validate` finds where nothing does.
"""

from fnmatch import fnmatchcase
from typing import NamedTuple

GENERATION = "/metadata/generation"
"""With `IncludeMutationWebhook=true` Argo CD compares it too, and its dry run raises it if an ignored field differs."""


class AddedField(NamedTuple):
    kinds: str
    """A pattern for `group/Kind`."""
    parent: str
    """The atomic part; `[]` is each item of a list."""
    key: str
    on_admission: bool
    """A webhook or the CRD adds it, so a server-side diff foresees it. Otherwise an operator writes it later."""

    @property
    def pointer(self) -> str:
        return "/" + f"{self.parent}.{self.key}".replace(".", "/")


_FIELDS = (
    AddedField("kubedb.com/*", "spec.authSecret", "activeFrom", on_admission=False),
    # One of several that each container gets, with its user and resources.
    AddedField("kubedb.com/*", "spec.podTemplate.spec.containers[]", "resizePolicy", on_admission=True),
    AddedField("kubedb.com/*", "spec.podTemplate.spec.initContainers[]", "resizePolicy", on_admission=True),
    AddedField("core.kubestash.com/BackupConfiguration", "spec.sessions[]", "sessionHistoryLimit", on_admission=True),
)


def of(group: str, kind: str) -> list[AddedField]:
    return [field for field in _FIELDS if fnmatchcase(f"{group}/{kind}", field.kinds)]
