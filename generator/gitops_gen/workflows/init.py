"""Starts a repository from a preset. In `starter/`, a `.j2` file is a template, and `dot-x` becomes `.x`."""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import jinja2
from pydantic import ValidationError

from gitops_gen.clients import git, git_writing
from gitops_gen.errors import InputError, UserError, suggest
from gitops_gen.kube import yaml
from gitops_gen.model import templates
from gitops_gen.model.files import git_top
from gitops_gen.model.lock import LOCK_FILE
from gitops_gen.model.site import SiteHeader
from gitops_gen.render import tree, writing
from gitops_gen.site import loading, reading, schema
from gitops_gen.workflows.judging import places, site_folder
from gitops_gen.workflows.nodes import Nodes

STARTER = Path(__file__).with_name("starter")
PRESETS = sorted(file.name.removesuffix(".yaml.j2") for file in STARTER.glob("presets/[!_]*"))
PIPELINE = ".gitlab-ci.yml"
_WITHOUT_CLUSTER = "apps-only"


@dataclass
class Started:
    environments: list[str]
    kept: list[str]
    """Files of the preset that the folder had already."""
    folder: str
    """Its place in the Git repository."""
    is_included: bool
    """False if the repository has a pipeline of its own, which must still include the site's."""


def start(folder: Path, preset: str, *, name: str | None, repo: str | None, nodes: Nodes | None) -> Started:
    if preset not in PRESETS:
        raise UserError(f'Unknown preset "{preset}". {suggest(preset, PRESETS)}')
    if nodes and preset == _WITHOUT_CLUSTER:
        raise UserError(f"The preset {preset} has no pools. Leave out --nodes, or choose another preset.")
    if taken := reading.find(folder, "site") or ((folder / LOCK_FILE).exists() and LOCK_FILE):
        raise UserError(f"{folder / taken} exists already, and init overwrites nothing. Name another folder.")
    header = _header(folder, name, repo)
    wanted = _files(preset, header, nodes)
    _try_out(wanted)
    kept = [path for path in wanted if (folder / path).exists() or (folder / path).is_symlink()]
    try:
        _write(folder, {path: content for path, content in wanted.items() if path not in kept})
        is_included = header.folder == "." or _include_at_top(folder, header)
    except OSError as error:
        raise UserError(f"Could not write {error.filename}: {error.strerror}. Name another folder.") from None
    site = loading.load(folder)
    writing.write(site.root, tree.render(site))
    return Started(list(site.environments), kept, header.folder, is_included)


def _include_at_top(folder: Path, header: SiteHeader) -> bool:
    """GitLab reads only the pipeline at the top of the repository. One that is there is left alone."""
    top = git_top(folder.resolve())
    if not top or os.path.lexists(top / PIPELINE):
        return False
    text = _starter().get_template("including.yml.j2").render(pipeline=header.from_top(PIPELINE))
    _write(top, {PIPELINE: text.encode()})
    return True


def _repository_of(folder: Path, repo: str | None) -> Path | None:
    """The top of the work tree that the site will be committed to, if there is one yet."""
    top = git_top(folder)
    if top and top != folder:
        is_another = repo and not site_folder.may_be_clone_of(top, repo)
        is_in_a_site = places.has_site(places.root_of(folder))  # a scratch copy, to compare with
        if is_another or is_in_a_site or git.ignores(top, folder / "site.yaml"):
            return None
    return top


def _header(folder: Path, name: str | None, repo: str | None) -> SiteHeader:
    """What is not given comes from the folder: its name, and the repository that it was cloned from."""
    name = (
        name
        or re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).lstrip("0123456789-")[:20].rstrip("-")
        or "site"
    )
    top = _repository_of(folder.resolve(), repo)
    origin = git_writing.origin_address(top) if top else None
    cloned = origin.removesuffix(".git") + ".git" if origin and re.match(r"(https?|ssh)://|[\w.-]+@", origin) else None
    written = {
        "apiVersion": "gitops-gen/v1",
        "name": name,
        "repo": repo or cloned or f"https://gitlab.example.org/hpc/{name}.git",
        "folder": folder.resolve().relative_to(top).as_posix() if top else ".",
    }
    try:
        return SiteHeader.model_validate(written)
    except ValidationError as error:
        fault = error.errors()[0]
        argument = "DIR" if fault["loc"][0] == "folder" else f"--{fault['loc'][0]}"
        raise UserError(f"{argument}: {fault['ctx']['error']}") from None


def _starter() -> jinja2.Environment:
    return templates.in_folder(STARTER, yaml=lambda data: yaml.dump(data).removesuffix("...\n").rstrip())


def _files(preset: str, header: SiteHeader, nodes: Nodes | None) -> dict[str, bytes]:
    starter = _starter()
    app, has_policies = "hello" if preset == "minimal" else "portal", preset != _WITHOUT_CLUSTER
    facts = {"name": header.name, "repo": header.repo, "nodes": nodes, "app": app, "has_policies": has_policies}
    facts["folder"] = header.folder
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
