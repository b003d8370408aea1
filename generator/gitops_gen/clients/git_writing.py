"""Patches, commits and pushes. They are made in a scratch checkout, so the user's own is left as it is."""

import base64
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import git

from gitops_gen.clients.git import BYTES, failing_as_user_error
from gitops_gen.errors import UserError

_SETTINGS = {"core.hooksPath": "/dev/null", "core.autocrlf": "false"}
_AUTHORITIES = "http.sslCAInfo"
_NETWORK_SECONDS = 300
_NOBODY = {"user.name": "gitops-gen", "user.email": "gitops-gen@localhost"}


def _git(folder: Path, settings: Mapping[str, str] = {}) -> git.Git:
    """Settings go through the environment, since one may hold a token and anybody can read a process's arguments."""
    pairs = [*_SETTINGS.items(), *settings.items()]
    env = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(len(pairs))}
    for index, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    if _AUTHORITIES in settings:  # else this variable, or the setting for one host, would win over it
        env["GIT_SSL_CAINFO"] = settings[_AUTHORITIES]
    command = git.Git(folder)
    command.update_environment(**env)
    return command


@failing_as_user_error()
def patch(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> bytes:
    """What `git apply` needs to turn one set of files into the other."""
    with tempfile.TemporaryDirectory() as folder:
        for side, files in (("a", before), ("b", after)):
            Path(folder, side).mkdir()
            for path, content in files.items():
                Path(folder, side, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, side, path).write_bytes(content)
        options = ("--no-index", "--binary", "--no-prefix", "--no-renames", "--no-color", "--no-ext-diff")
        status, differences, message = _git(Path(folder)).diff(
            *options, "a", "b", with_exceptions=False, with_extended_output=True, **BYTES
        )
        if status and not differences:  # Git also exits with 1 when there are differences
            raise git.GitCommandError("diff", status, message)
        return bytes(differences)


def origin_address(folder: Path) -> str | None:
    """Where a checkout was cloned from, less any password."""
    with suppress(git.GitCommandError):
        return re.sub(r"^(https?://)[^/]*@", r"\1", _git(folder).config("--get", "remote.origin.url").strip())
    return None


@dataclass(frozen=True)
class Remote:
    root: Path
    address: str
    settings: dict[str, str] = field(repr=False)

    @classmethod
    def origin(cls, root: Path, server: str, token: str, trusted: Path | None = None) -> "Remote":
        """The remote `origin`. If it is on this server, the token takes the place of a job's, which may not push."""
        if not (address := origin_address(root)):
            raise UserError("This checkout has no remote named origin. Run this in a clone of the site's repository.")
        is_same_host = urlsplit(address).hostname == urlsplit(server).hostname
        settings = {_AUTHORITIES: str(trusted)} if trusted and is_same_host else {}
        if urlsplit(address)[:2] != urlsplit(server)[:2]:
            return cls(root, "origin", settings)
        header = "Authorization: Basic " + base64.b64encode(f"oauth2:{token}".encode()).decode()
        address = address.rstrip("/").removesuffix(".git") + ".git"
        settings |= {f"http.{address}.extraHeader": header, "http.followRedirects": "false"}
        return cls(root, address, settings)

    @failing_as_user_error()
    def fetch(self, branch: str) -> str | None:
        """Brings the branch's newest commit and returns it; None if there is no such branch."""
        command, ref = _git(self.root, self.settings), f"refs/heads/{branch}"
        if not command.ls_remote(self.address, ref, kill_after_timeout=_NETWORK_SECONDS):
            return None
        command.fetch("--no-tags", self.address, ref, kill_after_timeout=_NETWORK_SECONDS)
        return str(command.rev_parse("FETCH_HEAD"))

    @failing_as_user_error()
    def push(self, commit: str, branch: str, *, replacing: str | None) -> None:
        """Fails unless the branch is still at `replacing`, so that nobody's push is lost."""
        ref = f"refs/heads/{branch}"
        lease = f"--force-with-lease={ref}:{replacing or ''}"
        _git(self.root, self.settings).push(lease, self.address, f"{commit}:{ref}", kill_after_timeout=_NETWORK_SECONDS)


@contextmanager
def checkout(root: Path, commit: str) -> Iterator[Path]:
    """A scratch checkout of a commit: the folder in it that stands for `root`."""
    command = _git(root)
    with tempfile.TemporaryDirectory() as folder, failing_as_user_error():
        command.worktree("add", "--detach", "--", folder, commit)
        try:
            yield Path(folder, command.rev_parse("--show-prefix")).resolve()
        finally:
            command.worktree("remove", "--force", folder)


@failing_as_user_error()
def commit_all(folder: Path, message: str) -> str:
    identity = {key: _git(folder).config("--default", nobody, "--get", key) for key, nobody in _NOBODY.items()}
    command = _git(folder, identity)
    command.add("--all")
    command.commit(f"--message={message}")
    return str(command.rev_parse("HEAD"))


@failing_as_user_error()
def message_of(root: Path, commit: str) -> str:
    return str(_git(root).show("--no-patch", "--format=%B", commit)).strip()


@failing_as_user_error()
def same_files(root: Path, one: str, other: str) -> bool:
    one_tree, other_tree = _git(root).rev_parse(f"{one}^{{tree}}", f"{other}^{{tree}}").split()
    return bool(one_tree == other_tree)
