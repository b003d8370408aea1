"""An earlier revision, read from Git's objects alone: no filter runs, and the work tree and index stay as they are."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import git

from gitops_gen.errors import UserError

_LINK = "120000"


@dataclass
class Export:
    commit: str
    changed: set[str] = field(default_factory=set)
    """Files that differ from the work tree's, or that only one side has."""
    links_changed: bool = False
    refused: list[str] = field(default_factory=list)
    """Links that lead out of the folder. They are not written."""


def top(start: Path) -> Path:
    with _open(start) as repo:
        return Path(repo.working_dir).resolve()


def export(root: Path, ref: str, target: Path) -> Export:
    """Writes into `target` what `ref` has of `root`, which is a work tree or a folder of one."""
    with _open(root) as repo:
        done = Export(_resolve(repo, ref))
        links: dict[str, str] = {}
        paths: set[str] = set()
        here = git.Git(root)
        for entry in _split(here.ls_tree("-r", "-z", done.commit, stdout_as_string=False)):
            details, _, path = entry.partition("\t")
            mode, kind, sha = details.split()
            if {"..", ".git", ""} & set(path.lower().split("/")) or path in paths:
                raise UserError(f"{ref} holds the path {path!a}, which Git would not check out. Choose another base.")
            paths.add(path)
            if kind == "blob":
                content = _content(f"{root}/{path}", link=mode == _LINK)
                if content is None or _blob_name(content, len(sha)) != sha:  # hashing is quicker than asking Git
                    content = repo.git.get_object_data(sha)[3]
                    done.changed.add(path)
                if mode == _LINK:
                    links[path] = os.fsdecode(content)
                else:
                    _write(f"{target}/{path}", content)
        listed = here.ls_files("-z", "--cached", "--others", "--exclude-standard", stdout_as_string=False)
        done.changed |= set(_split(listed)) - paths
    done.links_changed = any(path in links or (root / path).is_symlink() for path in done.changed)
    done.refused = _link(target.resolve(), links)
    return done


def _open(start: Path) -> git.Repo:
    try:
        return git.Repo(start, search_parent_directories=True)
    except git.InvalidGitRepositoryError:
        raise UserError(
            "This folder is not in a Git repository, so it has no base. Run `git init` and commit."
        ) from None


def _resolve(repo: git.Repo, ref: str) -> str:
    if not ref.strip() or ref.startswith("-") or not ref.isprintable():
        raise UserError(f"{ref!a} is not a Git ref. Give --base a branch, a tag or a commit.")
    try:
        return str(repo.git.rev_parse("--verify", "--end-of-options", f"{ref}^{{commit}}"))
    except git.GitCommandError as error:
        if "dubious ownership" in error.stderr:  # only Git's text tells this from a missing ref
            raise UserError("Git does not trust this folder's owner. Add the folder to Git's safe.directory.") from None
    if repo.git.rev_parse("--is-shallow-repository") == "true":
        remedy = 'Set GIT_DEPTH: "0" for the job, or run `git fetch --unshallow`.'
        raise UserError(f'"{ref}" is not in this shallow clone. {remedy}')
    raise UserError(f'Git knows no commit "{ref}". Fetch it, or give --base a branch, a tag or a commit that exists.')


def _blob_name(content: bytes, digits: int) -> str:
    return hashlib.new("sha1" if digits == 40 else "sha256", b"blob %d\0%b" % (len(content), content)).hexdigest()


def _split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


# Paths are text here: a site has thousands of files, and pathlib would double the time.
def _write(path: str, content: bytes) -> None:
    os.makedirs(path.rpartition("/")[0], exist_ok=True)  # noqa: PTH103
    with open(path, "wb") as file:  # noqa: PTH123
        file.write(content)


def _content(path: str, *, link: bool) -> bytes | None:
    if os.path.islink(path):  # noqa: PTH114
        return os.fsencode(os.readlink(path)) if link else None  # noqa: PTH115
    if link or not os.path.isfile(path):  # noqa: PTH113
        return None
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read()


def _link(target: Path, links: dict[str, str]) -> list[str]:
    """Links come last, and all their folders before any of them, so nothing is ever written through one."""
    for path in links:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
    for path, destination in links.items():
        (target / path).symlink_to(destination)
    leaving = [path for path in links if not Path(os.path.realpath(target / path)).is_relative_to(target)]
    for path in leaving:
        (target / path).unlink()
    return leaving
