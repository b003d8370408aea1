"""A throwaway repository, and the half of Git's HTTP protocol that lets Argo CD read it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import git

from gitops_gen.clients import process
from gitops_gen.errors import UserError

# The person's own settings could sign commits, run hooks or change line endings.
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AUTHOR = ("-c", "user.name=rehearsal", "-c", "user.email=rehearsal@gitops-gen.invalid")


def work_tree(start: Path) -> tuple[Path, list[str]] | None:
    """The top of the repository around a folder, and the files that `git add --all` would leave in it."""
    with suppress(git.InvalidGitRepositoryError), git.Repo(start, search_parent_directories=True) as repo:
        try:
            listed = repo.git.ls_files("-z", "--cached", "--others", "--exclude-standard", stdout_as_string=False)
        except git.GitCommandError as error:
            raise UserError(f"Git cannot list the files of {repo.working_dir}: {error.stderr.strip()}") from None
        return Path(repo.working_dir).resolve(), os.fsdecode(listed).split("\0")[:-1]
    return None


def commit(repository: Path, files: Path, branches: Iterable[str]) -> str:
    """Makes a folder's files the next commit of a bare repository, and moves HEAD and these branches to it."""
    # In a Git hook, these variables lead to the person's own repository.
    env = _ALONE | {"GIT_DIR": str(repository), "GIT_INDEX_FILE": str(repository / "index")}

    def run(*arguments: str) -> str:
        return process.run(["git", f"--work-tree={files}", *_AUTHOR, *arguments], cwd=files, env=env).decode().strip()

    if not repository.exists():
        process.run(["git", "init", "--bare", "--initial-branch=main", repository], env=env)
    run("add", "--all", "--force")
    run("commit", "--allow-empty", "--message=Rehearse")
    for branch in branches:
        run("update-ref", branch if branch.startswith("refs/") else f"refs/heads/{branch}", "HEAD")
    return run("rev-parse", "HEAD")


def advertise(repository: Path) -> bytes:
    """The answer to `info/refs`."""
    refs = process.run(["git", "upload-pack", "--stateless-rpc", "--advertise-refs", repository], env=_ALONE)
    return b"001e# service=git-upload-pack\n0000" + refs


def upload_pack(repository: Path, wants: bytes) -> bytes:
    command = ["git", "-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--stateless-rpc", str(repository)]
    return process.run(command, stdin=wants, env=_ALONE)
