"""Which repository a path on the command line belongs to."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from gitops_gen.errors import UserError
from gitops_gen.model.files import KUSTOMIZATION_FILES, git_top


def by_repository(paths: Iterable[str]) -> dict[Path, list[str]]:
    """Each root, and the paths relative to it."""
    found: dict[Path, list[str]] = {}
    for written in paths:
        path = Path(os.path.abspath(written))  # noqa: PTH100 (a link must not choose the root)
        if not path.exists():
            raise UserError(f'"{written}" does not exist. Paths start at the current folder.')
        root = root_of(path)
        found.setdefault(root.resolve(), []).append(path.relative_to(root).as_posix())
    return found


def root_of(path: Path) -> Path:
    """The nearest folder with a site or a Git checkout. With neither, as much as the path shows that it needs."""
    folder = path if path.is_dir() and not path.is_symlink() else path.parent
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists() or has_site(candidate):
            return candidate
    start = Path.cwd() if path.is_relative_to(Path.cwd()) else folder
    for file in filter(Path.is_file, (start / name for name in KUSTOMIZATION_FILES)):
        levels = max((len(run) // 3 for run in re.findall(rb"(?:\.\./)+", file.read_bytes())), default=0)
        return [start, *start.parents][min(levels, len(start.parents))]
    return start


def folder_in_git(path: str) -> str:
    """Where the files that findings name start, seen from the top of the Git repository."""
    root = root_of(Path(path).resolve())
    return root.relative_to(git_top(root) or root).as_posix()


def has_site(folder: Path) -> bool:
    """Ansible, for one, also has files of this name."""
    files = filter(Path.is_file, (folder / "site.yaml", folder / "site.yml"))
    return any(b"gitops-gen/" in file.read_bytes().replace(b"\0", b"") for file in files)
