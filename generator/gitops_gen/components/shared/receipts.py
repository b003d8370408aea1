"""The ConfigMap `<unit>.hooks`, which describes a unit's hooks in the wave after them.

Argo CD compares no hook. With this, one that is new, changed or has failed leaves the Application OutOfSync.

It has a digest of each hook as the base has it, and one of what the environment overrides in them. Together they
change whenever a hook does, and yet a change to the app for all environments changes no overlay.
"""

import hashlib
import json
import re
from collections.abc import Iterator

from gitops_gen.argocd.hooks import is_hook, is_sync_hook
from gitops_gen.argocd.waves import wave_of
from gitops_gen.kube import objects
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model import argo
from gitops_gen.model.site import BASE, Environment
from gitops_gen.model.units import Unit

Fields = dict[str, object]
"""The values of a hook, by their paths."""
_BASE_AS_WORD = re.compile(rf"(?<![A-Za-z0-9]){BASE}(?![A-Za-z0-9])")


def add(env: Environment, unit: Unit) -> None:
    if not (hooks := _hooks(unit)):
        return
    base = None if env.is_base else env.site.base.units.get(unit.name)
    in_base = _described(base) if base else {}
    written = _fields(objects.dig(env.site.base.input, *unit.at), "")
    users_texts = {value for _, value in written if isinstance(value, str)}
    data, overrides = {}, {}
    for key, fields in _described(unit).items():
        data[key] = _digest(in_base.get(key, fields))
        if key in in_base and (overridden := _overridden(in_base[key], fields, env.name, users_texts)):
            overrides[key] = overridden
    if overrides:
        data["overrides"] = _digest(overrides)
    if images := _own_images(unit):
        data["images"] = " ".join(sorted(images))
    marks = argo.wave(_wave_after(hooks, unit))
    receipt = objects.make("v1", "ConfigMap", _name(unit), unit.namespace, annotations=marks, data=data)
    unit.add(receipt, note="Makes a new, changed or failed hook show as OutOfSync.")


def share_digests(sample: Unit, template: Unit) -> None:
    """The hooks of all review copies differ only in their number, so the sample's digests serve."""
    of_sample, of_template = _find(sample), _find(template)
    if of_sample and of_template:
        of_template["data"] = compact(of_sample["data"] | {"images": of_template["data"].get("images")})


def _name(unit: Unit) -> str:
    return f"{unit.name}.hooks"


def _find(unit: Unit) -> Manifest | None:
    wanted = ("ConfigMap", _name(unit))
    return next((each for each in unit.objects if (each["kind"], each["metadata"]["name"]) == wanted), None)


def _hooks(unit: Unit) -> list[Manifest]:
    return [each for each in (*unit.objects, *unit.folder_objects) if is_hook(each)]


def _described(unit: Unit) -> dict[str, Fields]:
    """Each hook with the user's patches for its kind, under a key that a ConfigMap can have."""
    described: dict[str, list[object]] = {}
    for hook in _hooks(unit):
        _, kind, _, name = objects.identity(hook)
        body = {key: value for key, value in hook.items() if key != "metadata"}
        patches = [patch.text for patch in unit.patches if patch.target.get("kind", kind) == kind]
        key = re.sub(r"[^A-Za-z0-9_.-]", "-", f"{kind}.{name}")[:253]
        described.setdefault(key, []).append({"body": body, "patches": patches})
    return {key: dict(_fields(hooks, "")) for key, hooks in described.items()}


def _fields(value: object, path: str) -> Iterator[tuple[str, object]]:
    """An item of a list goes by its name if it can, so that a new neighbour does not move it."""
    if isinstance(value, dict) and value:
        is_container = path.rpartition("/")[0].endswith(("/containers", "/initContainers"))
        for key, inner in value.items():
            if not (is_container and key == "image"):
                yield from _fields(inner, f"{path}/{key}")
    elif isinstance(value, list) and value:
        names = [str(objects.dig(item, "name", default=index)) for index, item in enumerate(value)]
        for index, item in enumerate(value):
            yield from _fields(item, f"{path}/{names[index] if len(set(names)) == len(names) else index}")
    else:
        yield path, value


def _overridden(in_base: Fields, fields: Fields, environment: str, users_texts: set[str]) -> dict[str, list[object]]:
    """Where we wrote the base's name, the environment's is no override. An empty list marks a field that is gone."""
    overridden: dict[str, list[object]] = {path: [] for path in in_base if path not in fields}
    for path, value in fields.items():
        expected = in_base.get(path)
        if isinstance(expected, str) and expected not in users_texts:
            expected = _BASE_AS_WORD.sub(environment, expected)
        if path not in in_base or repr(value) != repr(expected):
            overridden[path] = [value]
    return overridden


def _digest(value: object) -> str:
    return f"sha256:{hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]}"


def _own_images(unit: Unit) -> set[str]:
    """A new tag that a workload gets too needs no receipt, and stays a change of one line."""
    images = _images([each for each in unit.objects if is_hook(each)])
    if unit.folders:
        images |= {str(Image.from_kustomize(each)) for each in unit.kustomize.get("images", [])}
    return images - _images([each for each in unit.objects if not is_hook(each)])


def _images(manifests: list[Manifest]) -> set[str]:
    return {str(container.get("image")) for container in objects.containers(manifests)}


def _wave_after(hooks: list[Manifest], unit: Unit) -> int:
    waves = [wave_of(each) for each in hooks if is_sync_hook(each)]
    # The hooks of a kustomization may have been moved to the rollout's wave, or to just before it.
    last = max((wave_of(each) for each in unit.objects), default=0)
    return max([*(wave + 1 for wave in waves), last if unit.folders else 0])
