"""The Kustomize component that puts an environment's name wherever its base says `base`.

Most of what tells environments apart is their name: in Vault's paths and roles, in buckets, in references to the
namespace. The list of those fields lies beside the base, so a new secret or workload changes no overlay.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Identity, Manifest
from gitops_gen.kube.yaml import OneLine
from gitops_gen.model.site import BASE
from gitops_gen.model.units import Unit
from gitops_gen.render import facts, field_paths, shortcuts
from gitops_gen.render.field_paths import NamedPath
from gitops_gen.render.selectors import Selectors

FOLDER = "environment"
_NAME: NamedPath = ("metadata", "name")
_DELIMITERS = "/-_.:"


class NameField(NamedTuple):
    """A text in the base that has the environment's name as one of its parts."""

    path: NamedPath
    text: str
    delimiter: str
    part: int

    def in_environment(self, environment: str) -> str:
        parts = self.text.split(self.delimiter)
        parts[self.part] = environment
        return self.delimiter.join(parts)

    @property
    def options(self) -> Manifest:
        return {} if self.text == BASE else {"delimiter": self.delimiter, "index": self.part}


NameFields = dict[Identity, list[NameField]]


def find(base: Unit, units: Mapping[str, Unit]) -> NameFields:
    """`units` is the unit in each environment. They show which `base` is a name, and which a word of the user's."""
    by_name = {environment: _by_kind_and_name(unit) for environment, unit in units.items()}
    in_base = _by_kind_and_name(base)
    found: NameFields = {}
    for manifest in base.objects:
        identity, candidates = objects.identity(manifest), list(_candidates(manifest, ()))
        if not candidates:
            continue
        key = _kind_and_name(identity)
        keys = dict.fromkeys(units, key)
        renaming = next((each for each in candidates if each.path == _NAME), None)
        if renaming:
            renamed = {name: key._replace(name=renaming.in_environment(name)) for name in units}
            # An overlay cannot take back a new name, so all must want it. A Namespace is left to `namespace:`.
            if all(renamed[name] in by_name[name].keys() - in_base.keys() for name in units):
                keys = renamed
            else:
                candidates.remove(renaming)
        namesakes = {name: by_name[name].get(keys[name], {}) for name in units}
        if fields := [each for each in candidates if _is_followed(each, namesakes)]:
            found[identity] = fields
    return found


def applied(base: Unit, found: NameFields, environment: str) -> Unit:
    """What the component makes of the base."""
    entries = []
    for entry in base.entries:
        manifest = entry.manifest
        for field in found.get(objects.identity(manifest), ()):
            manifest = field_paths.with_value(manifest, field.path, field.in_environment(environment))
        entries.append(entry._replace(manifest=manifest))
    return replace(base, entries=entries)


def component(base: Unit, found: NameFields, units: Mapping[str, Unit]) -> Manifest:
    # It runs over an overlay's own objects too. Where `namespace:` is used, only the base's have a namespace by then.
    is_stamped = all(shortcuts.takes_namespace(unit) for unit in (base, *units.values()))
    identities = [objects.identity(manifest) for manifest in base.objects]
    everything = [objects.identity(manifest) for unit in units.values() for manifest in unit.objects]
    if is_stamped:
        everything = [each._replace(namespace=each.namespace and base.namespace) for each in everything]
    selectors = Selectors([*identities, *everything])
    places, renamings = [], []
    for identity, fields in found.items():
        relatives = [each for each in identities if each.kind == identity.kind]
        selector = selectors.for_replacement(identity)
        for field in fields:
            if field.path == _NAME:
                renamings.append((selector, field.path, field.options))
                continue
            is_common = len(relatives) > 1 and all(_has_alike(found.get(each, []), field) for each in relatives)
            if not (is_common and is_stamped and identity.namespace):
                places.append((selector, field.path, field.options))
            elif identity == relatives[0]:
                places.append((OneLine(kind=identity.kind, namespace=base.namespace), field.path, field.options))
    # Renamings come last, as the other selectors have the old names.
    entries = [facts.replacement(facts.ENVIRONMENT, each) for each in (places, renamings) if each]
    return {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "replacements": entries}


def _candidates(value: object, path: NamedPath) -> Iterator[NameField]:
    if isinstance(value, str):
        if BASE in value and path != ("metadata", "namespace") and (field := _name_field(value, path)):
            yield field
    elif isinstance(value, dict):
        # An item's name is how it is found, so it stays.
        is_named_item = bool(path) and isinstance(path[-1], field_paths.ListItem) and path[-1].name is not None
        for key, inner in value.items():
            if field_paths.is_plain_key(key) and not (is_named_item and key == "name"):
                yield from _candidates(inner, (*path, key))
    elif isinstance(value, list):
        names = field_paths.names_of(value)
        if names is not None:
            for name, item in zip(names, value, strict=True):
                if step := field_paths.existing_item(path, name, names):
                    yield from _candidates(item, (*path, step))
        elif len(value) == 1:
            yield from _candidates(value[0], (*path, field_paths.ONLY_ITEM))


def _name_field(text: str, path: NamedPath) -> NameField | None:
    if re.search(r"\s", text):
        return None
    for delimiter in _DELIMITERS:
        parts = text.split(delimiter)
        if BASE in parts:
            return NameField(path, text, delimiter, parts.index(BASE))
    return None


def _is_followed(field: NameField, namesakes: Mapping[str, Manifest]) -> bool:
    """One environment is enough: the overlay of any other then overrides the field."""
    return any(
        field_paths.get(manifest, field.path) == field.in_environment(environment)
        for environment, manifest in namesakes.items()
    )


def _has_alike(fields: list[NameField], field: NameField) -> bool:
    return any((each.path, each.options) == (field.path, field.options) for each in fields)


def _by_kind_and_name(unit: Unit) -> dict[Identity, Manifest]:
    return {_kind_and_name(objects.identity(manifest)): manifest for manifest in unit.objects}


def _kind_and_name(identity: Identity) -> Identity:
    return Identity(identity.group, identity.kind, "", "" if identity.kind == "Namespace" else identity.name)
