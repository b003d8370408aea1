"""Fields that a CRD makes immutable, with the rule `self == oldSelf`."""

import re
from collections.abc import Iterator
from typing import Any

from gitops_gen.changes import fields
from gitops_gen.changes.effects import ANY_KIND, Edit, Effect, updated
from gitops_gen.changes.fields import Item, Steps
from gitops_gen.changes.rules.immutable import refusal
from gitops_gen.kube.objects import dig

_FROZEN = re.compile(r"self((?:\.\w+)*)==oldSelf\1|oldSelf((?:\.\w+)*)==self\2")


@updated(ANY_KIND)
def _transition_rules(edit: Edit) -> Iterator[Effect]:
    versions = dig(edit.cluster.crds.get((edit.id.group, edit.id.kind)), "spec", "versions")
    for version in versions if isinstance(versions, list) else ():
        if edit.after.get("apiVersion") == f"{edit.id.group}/{dig(version, 'name')}":
            for path in _broken(dig(version, "schema", "openAPIV3Schema"), edit.before, edit.after, ()):
                yield refusal(fields.text(path))
