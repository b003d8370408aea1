"""What the generated folders hold now. Symbolic links are never followed."""

import os
from pathlib import Path

from gitops_gen.errors import UserError
from gitops_gen.render import documents, kustomizations
from gitops_gen.render.documents import Files


def subfolders(root: Path, folder: str) -> set[str]:
    _refuse_link(root, folder)
    return {path.name for path in (root / folder).glob("*") if path.is_dir() and not path.is_symlink()}


def rendered_environments(root: Path) -> set[str]:
    return subfolders(root, "overlays") | subfolders(root, "argocd")


def uses_base(root: Path, environment: str, base: str) -> bool:
    kustomization = root / "overlays" / environment / base / "kustomization.yaml"
    return kustomization.is_file() and kustomizations.base_reference(base).encode() in kustomization.read_bytes()


def differs(root: Path, folder: str, wanted: Files) -> bool:
    found = read(root, folder)
    return {path: content for path, content in found.items() if path in wanted or is_generated(path, found)} != wanted


def read(root: Path, folder: str) -> Files:
    _refuse_link(root, folder)
    found: Files = {}
    for parent, folders, names in os.walk(root / folder):
        prefix = folder + parent.removeprefix(str(root / folder)).replace(os.sep, "/")
        for name in (*folders, *names):
            _refuse_link(root, f"{prefix}/{name}")
        found |= {f"{prefix}/{name}": Path(parent, name).read_bytes() for name in names}
    return found


def is_generated(path: str, found: Files) -> bool:
    """Whether a file says so, or is a config file of a kustomization that does."""
    folder, is_config, config = path.rpartition(f"/{kustomizations.FILES_FOLDER}/")
    kustomization = found.get(f"{folder}/kustomization.yaml", b"") if is_config else b""
    if documents.is_marked(found[path]):
        return True
    listed = f"{kustomizations.FILES_FOLDER}/{config}".encode()
    return documents.is_marked(kustomization) and listed in kustomization.replace(b'"', b"").split()


def _refuse_link(root: Path, path: str) -> None:
    if os.path.islink(f"{root}/{path}"):  # noqa: PTH114 (a Path for each file would double the time)
        raise UserError(f"{path} is a symbolic link, and generated folders hold none. Remove it.")
