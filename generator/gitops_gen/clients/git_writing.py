"""Patches, commits and pushes. They are made in a scratch checkout, so the user's own is left as it is."""

import base64
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from gitops_gen.clients import process
from gitops_gen.errors import UserError

_SETTINGS = {"core.hooksPath": "/dev/null", "core.autocrlf": "false"}
_AUTHORITIES = "http.sslCAInfo"
_NOBODY = {"user.name": "gitops-gen", "user.email": "gitops-gen@localhost"}


def _git(folder: Path, *arguments: str, settings: Mapping[str, str] = {}, stdin: str = "") -> bytes:
    """Settings go through the environment, since one may hold a token and anybody can read a process's arguments."""
    pairs = [*_SETTINGS.items(), *settings.items()]
    env = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(len(pairs))}
    for index, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    if _AUTHORITIES in settings:  # else this variable, or the setting for one host, would win over it
        env["GIT_SSL_CAINFO"] = settings[_AUTHORITIES]
    return process.run(["git", *arguments], cwd=folder, env=env, stdin=stdin.encode())


def _text(folder: Path, *arguments: str, settings: Mapping[str, str] = {}) -> str:
    return _git(folder, *arguments, settings=settings).decode(errors="replace").strip()


def patch(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> bytes:
    """What `git apply` needs to turn one set of files into the other."""
    with tempfile.TemporaryDirectory() as folder:
        for side, files in (("a", before), ("b", after)):
            Path(folder, side).mkdir()
            for path, content in files.items():
                Path(folder, side, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, side, path).write_bytes(content)
        options = ("--no-index", "--binary", "--no-prefix", "--no-renames", "--no-color", "--no-ext-diff")
        try:
            return _git(Path(folder), "diff", *options, "a", "b")
        except process.ProgramFailed as differences:  # Git exits with 1 when there are any
            if not differences.stdout:
                raise
            return differences.stdout


def origin_address(folder: Path) -> str | None:
    """Where a checkout was cloned from, less any password."""
    with suppress(process.ProgramFailed):
        return re.sub(r"^(https?://)[^/]*@", r"\1", _text(folder, "config", "--get", "remote.origin.url"))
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

    def fetch(self, branch: str) -> str | None:
        """Brings the branch's newest commit and returns it; None if there is no such branch."""
        ref = f"refs/heads/{branch}"
        if not _text(self.root, "ls-remote", self.address, ref, settings=self.settings):
            return None
        _git(self.root, "fetch", "--no-tags", self.address, ref, settings=self.settings)
        return _text(self.root, "rev-parse", "FETCH_HEAD")

    def push(self, commit: str, branch: str, *, replacing: str | None) -> None:
        """Fails unless the branch is still at `replacing`, so that nobody's push is lost."""
        lease = f"--force-with-lease=refs/heads/{branch}:{replacing or ''}"
        _git(self.root, "push", lease, self.address, f"{commit}:refs/heads/{branch}", settings=self.settings)


@contextmanager
def checkout(root: Path, commit: str) -> Iterator[Path]:
    """A scratch checkout of a commit: the folder in it that stands for `root`."""
    with tempfile.TemporaryDirectory() as folder:
        _git(root, "worktree", "add", "--detach", "--", folder, commit)
        try:
            yield Path(folder, _text(root, "rev-parse", "--show-prefix")).resolve()
        finally:
            _git(root, "worktree", "remove", "--force", folder)


def commit_all(folder: Path, message: str) -> str:
    identity = {}
    for key, nobody in _NOBODY.items():
        identity[key] = _text(folder, "config", "--default", nobody, "--get", key)
    _git(folder, "add", "--all")
    _git(folder, "commit", "--file=-", settings=identity, stdin=message)
    return _text(folder, "rev-parse", "HEAD")


def message_of(root: Path, commit: str) -> str:
    return _text(root, "show", "--no-patch", "--format=%B", commit)


def same_files(root: Path, one: str, other: str) -> bool:
    return len(set(_text(root, "rev-parse", f"{one}^{{tree}}", f"{other}^{{tree}}").split())) == 1
