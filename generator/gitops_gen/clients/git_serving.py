"""A throwaway repository, and the half of Git's HTTP protocol that lets Argo CD read it."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import git

from gitops_gen.clients.git import BYTES, failing_as_user_error
from gitops_gen.errors import UserError

# The person's own settings could sign commits, run hooks or change line endings.
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AUTHOR = ["user.name=rehearsal", "user.email=rehearsal@gitops-gen.invalid"]


def work_tree(start: Path) -> tuple[Path, list[str]] | None:
    """The top of the repository around a folder, and the files that `git add --all` would leave in it."""
    with suppress(git.InvalidGitRepositoryError), git.Repo(start, search_parent_directories=True) as repo:
        try:
            listed = repo.git.ls_files("-z", "--cached", "--others", "--exclude-standard", stdout_as_string=False)
        except git.GitCommandError as error:
            raise UserError(f"Git cannot list the files of {repo.working_dir}: {error.stderr.strip()}") from None
        return Path(repo.working_dir).resolve(), os.fsdecode(listed).split("\0")[:-1]
    return None


@failing_as_user_error()
def commit(repository: Path, files: Path, branches: Iterable[str]) -> str:
    """Makes a folder's files the next commit of a bare repository, and moves HEAD and these branches to it."""
    command = git.Git(files)
    # In a Git hook, these variables lead to the person's own repository.
    command.update_environment(**_ALONE, GIT_DIR=str(repository), GIT_INDEX_FILE=str(repository / "index"))
    if not repository.exists():
        command.init("--bare", "--initial-branch=main", str(repository))
    command.set_persistent_git_options(work_tree=str(files), c=_AUTHOR)
    command.add("--all", "--force")
    command.commit("--allow-empty", "--message=Rehearse")
    for branch in branches:
        command.update_ref(branch if branch.startswith("refs/") else f"refs/heads/{branch}", "HEAD")
    return str(command.rev_parse("HEAD"))


@failing_as_user_error()
def advertise(repository: Path) -> bytes:
    """The answer to `info/refs`."""
    refs = git.Git().upload_pack("--stateless-rpc", "--advertise-refs", str(repository), env=_ALONE, **BYTES)
    return b"001e# service=git-upload-pack\n0000" + bytes(refs)


@failing_as_user_error()
def upload_pack(repository: Path, wants: bytes) -> bytes:
    """The answer to `git-upload-pack`."""
    with tempfile.TemporaryFile() as request:  # GitPython takes input only from a file
        request.write(wants)
        request.seek(0)
        command = git.Git()(c="uploadpack.allowAnySHA1InWant=true")
        return bytes(command.upload_pack("--stateless-rpc", str(repository), istream=request, env=_ALONE, **BYTES))
