"""The user's patches. Each goes to the units that hold an object it matches."""

import re
from pathlib import Path

from gitops_gen.components.component import UserPatch
from gitops_gen.components.context import Context
from gitops_gen.components.shared import manifests
from gitops_gen.errors import Problem
from gitops_gen.kube import objects, yaml
from gitops_gen.kube.objects import FieldPath, Identity, dig
from gitops_gen.model.units import Patch, Unit


def add(ctx: Context, patch: UserPatch, at: FieldPath) -> None:
    if patch.path:
        documents = manifests.documents(ctx, ctx.read(patch.path, at), Path(ctx.folder, patch.path).as_posix())
    else:
        origin = ctx.env.locate((*ctx.at, *at, "patch"))
        # Blank lines in front, so that an error names the line of the input.
        documents = manifests.documents(ctx, "\n" * origin.line + (patch.patch or ""), origin.file)
    for document, _ in documents:
        if (target := _target(patch, document)) is None:
            ctx.refuse(at, 'this patch names no object. Give it "target", or kind and metadata.name.')
            continue
        try:
            reached = [unit for unit in ctx.units if _may_reach(target, unit)]
        except re.error as error:
            ctx.refuse(at, f"the target is not a regular expression: {error}. Correct it.")
            continue
        for unit in reached:
            unit.patches.append(Patch(target, yaml.dump_patch(document), (*ctx.at, *at)))
        if not reached and not ctx.env.is_faulty(ctx.at):
            ctx.env.idle_patches.append(Problem(ctx.env.locate((*ctx.at, *at)), _matches_nothing(ctx, target)))


def _target(patch: UserPatch, document: object) -> dict[str, str] | None:
    if patch.target and isinstance(document, dict | list):
        return patch.target.model_dump(by_alias=True, exclude_none=True)
    kind, name = dig(document, "kind"), dig(document, "metadata", "name")
    return {"kind": kind, "name": name.replace(".", r"\.")} if isinstance(kind, str) and isinstance(name, str) else None


def _may_reach(target: dict[str, str], unit: Unit) -> bool:
    """What a kustomization of the user's builds is not known here, so any patch may reach it."""
    return bool(unit.folders) or any(selects(target, identity) for identity in _identities(unit))


def _identities(unit: Unit) -> list[Identity]:
    generated = [Identity("", "ConfigMap", unit.namespace, name) for name in unit.config_files]
    namespace = [Identity("", "Namespace", "", unit.namespace)] if unit.pod_security else []
    return [*map(objects.identity, unit.objects), *generated, *namespace]


def selects(target: dict[str, str], identity: Identity) -> bool:
    """Label and annotation selectors are left to kustomize."""
    return all(re.fullmatch(target[key], value) for key, value in identity._asdict().items() if key in target)


def _matches_nothing(ctx: Context, target: dict[str, str]) -> str:
    wanted = "/".join(filter(None, (target.get("kind"), target.get("name", "").replace("\\", ""))))
    has_chart = any(unit.chart for unit in ctx.units)
    remedy = 'A patch cannot reach a chart\'s output: use "values".' if has_chart else "Correct its target."
    return f'this patch for {wanted} matches nothing in "{ctx.name}". {remedy}'
