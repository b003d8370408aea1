"""Patches whose target selects nothing. kustomize passes over them in silence."""

import re
from collections.abc import Iterator

from gitops_gen.build.checkout import Checkout, Document
from gitops_gen.build.kustomize_inputs import Inputs
from gitops_gen.errors import Origin, Problem, closest
from gitops_gen.kube import lines, objects
from gitops_gen.kube.fields import get_list
from gitops_gen.kube.objects import FieldPath, Manifest, dig

_EQUALITY = re.compile(r"\s*([\w./-]+)\s*==?\s*([\w.-]*)\s*")


def find(
    checkout: Checkout, inputs: Inputs, sources: dict[str, list[Document]], built: list[Manifest]
) -> list[Problem]:
    """A patch may see an object as written, as built or in between, so one that fits either is taken to match."""
    if inputs.remote:
        return []
    candidates = list(built)
    for documents in sources.values():
        candidates += [data for data, _ in documents if isinstance(data, dict)]
    affixes = []
    for kustomization in inputs.kustomizations.values():
        for key, kind in (("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")):
            candidates += [objects.make("v1", kind, str(dig(entry, "name"))) for entry in get_list(kustomization, key)]
        affixes += [str(kustomization[key]) for key in ("namePrefix", "nameSuffix") if kustomization.get(key)]
    problems = []
    for document, at, target in _targets(checkout, inputs):
        if not any(_selects(target, each, affixes) for each in candidates):
            origin = lines.locate(checkout.read(document.file), document, at)
            problems.append(Problem(origin, _message(target, candidates)))
    return problems


def _targets(checkout: Checkout, inputs: Inputs) -> Iterator[tuple[Origin, FieldPath, Manifest]]:
    for file, fields in inputs.kustomizations.items():
        if fields.get("kind") == "Component":  # written for whatever may use it
            continue
        for key in ("patches", "patchesJson6902"):
            for index, entry in enumerate(get_list(fields, key)):
                if isinstance(target := dig(entry, "target"), dict):
                    yield Origin(file), (key, index, "target"), target
    for file in inputs.other_yaml:
        for data, origin in checkout.documents(file):
            if dig(data, "kind") == "PatchTransformer" and isinstance(target := dig(data, "target"), dict):
                yield origin, ("target",), target


def _selects(target: Manifest, manifest: Manifest, affixes: list[str]) -> bool:
    group, kind, _, name = objects.identity(manifest)
    version = str(manifest.get("apiVersion")).rpartition("/")[2]
    if not (_fits(target, "kind", kind) and _fits(target, "group", group) and _fits(target, "version", version)):
        return False
    names = {name, re.sub(r"-[a-z0-9]{10}$", "", name)}
    for affix in affixes:
        names |= {each.removeprefix(affix) for each in names} | {each.removesuffix(affix) for each in names}
    selectors = (("labelSelector", "labels"), ("annotationSelector", "annotations"))
    return any(_fits(target, "name", each) for each in names) and all(
        _selector_fits(target.get(key), dig(manifest, "metadata", part)) for key, part in selectors
    )


def _fits(target: Manifest, key: str, value: str) -> bool:
    pattern = str(target.get(key) or value)
    try:
        # Go's expressions run in linear time and Python's need not, so one with groups is given the benefit.
        return pattern == value or "(" in pattern or pattern.count("*") > 3 or bool(re.fullmatch(pattern, value))
    except re.error:
        return True


def _selector_fits(selector: object, labels: object) -> bool:
    """Only the equalities of a selector are tested."""
    terms = (_EQUALITY.fullmatch(term) for term in str(selector or "").split(","))
    return all(str(dig(labels, term[1])) == term[2] for term in terms if term)


def _message(target: Manifest, candidates: list[Manifest]) -> str:
    wanted = ", ".join(f"{key} {value}" for key, value in target.items() if value).replace("\\", "")
    names = [objects.identity(each).name for each in candidates if _fits(target, "kind", str(each.get("kind")))]
    meant = closest(str(target.get("name", "")), names) if target.get("name") not in names else None
    remedy = f'Did you mean "{meant}"?' if meant else "Correct its target, or remove it."
    return f"this patch matches nothing: no object has {wanted}. {remedy}"
