"""Starts a repository from a preset. In `starter/`, a `.j2` file is a template, and `dot-x` becomes `.x`."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from gitops_gen.clients import git_writing
from gitops_gen.errors import InputError, UserError, suggest
from gitops_gen.kube import yaml
from gitops_gen.model import templates
from gitops_gen.model.lock import LOCK_FILE
from gitops_gen.model.site import SiteHeader
from gitops_gen.render import tree, writing
from gitops_gen.site import loading, reading, schema
from gitops_gen.workflows.nodes import Nodes

STARTER = Path(__file__).with_name("starter")
PRESETS = sorted(file.name.removesuffix(".yaml.j2") for file in STARTER.glob("presets/[!_]*"))
_WITHOUT_CLUSTER = "apps-only"


@dataclass
class Started:
    environments: list[str]
    kept: list[str]
    """Files of the preset that the folder had already."""


def start(folder: Path, preset: str, *, name: str | None, repo: str | None, nodes: Nodes | None) -> Started:
    if preset not in PRESETS:
        raise UserError(f'Unknown preset "{preset}". {suggest(preset, PRESETS)}')
    if nodes and preset == _WITHOUT_CLUSTER:
        raise UserError(f"The preset {preset} has no pools. Leave out --nodes, or choose another preset.")
    if taken := reading.find(folder, "site") or ((folder / LOCK_FILE).exists() and LOCK_FILE):
        raise UserError(f"{folder / taken} exists already, and init overwrites nothing. Name another folder.")
    wanted = _files(preset, _header(folder, name, repo), nodes)
    _try_out(wanted)
    kept = [path for path in wanted if (folder / path).exists() or (folder / path).is_symlink()]
    try:
        _write(folder, {path: content for path, content in wanted.items() if path not in kept})
    except OSError as error:
        raise UserError(f"Could not write {error.filename}: {error.strerror}. Name another folder.") from None
    site = loading.load(folder)
    writing.write(site.root, tree.render(site))
    return Started(list(site.environments), kept)


def _header(folder: Path, name: str | None, repo: str | None) -> SiteHeader:
    """What is not given comes from the folder: its name, and the repository that it was cloned from."""
    name = (
        name
        or re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).lstrip("0123456789-")[:20].rstrip("-")
        or "site"
    )
    origin = git_writing.origin_address(folder) if (folder / ".git").exists() else None
    cloned = origin.removesuffix(".git") + ".git" if origin and re.match(r"(https?|ssh)://|[\w.-]+@", origin) else None
    written = {
        "apiVersion": "gitops-gen/v1",
        "name": name,
        "repo": repo or cloned or f"https://gitlab.example.org/hpc/{name}.git",
    }
    try:
        return SiteHeader.model_validate(written)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"--{fault['loc'][0]}: {fault['ctx']['error']}") from None


def _files(preset: str, header: SiteHeader, nodes: Nodes | None) -> dict[str, bytes]:
    starter = templates.in_folder(STARTER, yaml=lambda data: yaml.dump(data).removesuffix("...\n").rstrip())
    app, has_policies = "hello" if preset == "minimal" else "portal", preset != _WITHOUT_CLUSTER
    facts = {"name": header.name, "repo": header.repo, "nodes": nodes, "app": app, "has_policies": has_policies}
    files = {"site.yaml": starter.get_template(f"presets/{preset}.yaml.j2").render(facts).encode()}
    facts["environments"] = yaml.load(files["site.yaml"])["environments"]
    for source in starter.list_templates():
        if source.startswith(("top/", f"apps/{app}/")) or (has_policies and source.startswith("policies/")):
            is_template, path = (
                source.endswith(".j2"),
                source.removeprefix("top/").replace("dot-", ".").removesuffix(".j2"),
            )
            files[path] = (
                starter.get_template(source).render(facts).encode() if is_template else (STARTER / source).read_bytes()
            )
    for file in get_args(schema.File):
        files[f".schema/{file}.json"] = (json.dumps(schema.of(file), indent=2) + "\n").encode()
    return files


def _try_out(files: dict[str, bytes]) -> None:
    """Nodes that do not suit the preset are refused before anything is written."""
    with tempfile.TemporaryDirectory() as scratch:
        _write(Path(scratch), files)
        try:
            loading.load(Path(scratch))
        except InputError as error:
            reasons = "\n".join(dict.fromkeys(problem.message for problem in error.problems))
            raise UserError(f"Nothing was written, since the site would not render:\n{reasons}") from None


def _write(folder: Path, files: dict[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as file:
            file.write(content)
