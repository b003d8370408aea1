"""The pinned programs: where they are, and how to get them from conda-forge."""

import os
import re
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import platformdirs

from gitops_gen import notices
from gitops_gen.clients import process
from gitops_gen.errors import UserError, suggest

VARIABLE = "GITOPS_GEN_TOOLS"


class Package(NamedTuple):
    name: str
    version: str
    programs: tuple[str, ...]

    @property
    def prefix(self) -> Path:
        return folder() / f"{self.name}-{self.version}"

    @property
    def installed(self) -> bool:
        return all((self.prefix / "bin" / program).exists() for program in self.programs)


PACKAGES = {
    "kustomize": Package("kustomize", "5.8.1", ("kustomize",)),  # as in Argo CD
    "helm": Package("kubernetes-helm", "3.19.0", ("helm",)),  # as in Argo CD up to 3.4
    "helm4": Package("kubernetes-helm", "4.2.0", ("helm",)),
    "kubectl": Package("kubernetes-client", "1.34.3", ("kubectl",)),
    "etcd": Package("etcd", "3.4.16", ("etcd",)),
    "kubernetes": Package(
        "kubernetes-server", "1.34.3", ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
    ),
    "vault": Package("vault", "2.0.1", ("vault",)),
    "minio": Package("minio-server", "2025.01.20", ("minio",)),
    "mc": Package("minio-client", "2025.08.13", ("mc",)),
    # The tests run the pipeline with gitlab-ci-local, which needs these two.
    "node": Package("nodejs", "22.22.3", ("node", "npm")),
    "rsync": Package("rsync", "3.4.3", ("rsync",)),
    "redis": Package("redis-server", "8.8.0", ("redis-server",)),
}
EVERYDAY = ("kustomize", "helm", "kubectl", "etcd", "kubernetes")
FOR_TESTS = tuple(name for name in PACKAGES if name != "redis")
# Both helms, since `diff` renders an upgrade of Argo CD with one on each side. argocd itself is not on conda-forge.
_GROUPS = {"helm": ("helm", "helm4"), "argocd": ("redis",)}
_INSTALLED_AS = {"argocd": "argocd", "redis-server": "argocd"}
# The others take --version. None of these asks a server.
_VERSION_ARGUMENTS = {
    "argocd": ["version", "--client", "--short"],
    "helm": ["version", "--short"],
    "kubectl": ["version", "--client"],
    "kustomize": ["version"],
}
_UNVERSIONED = ("minio", "mc", "node")  # the first two print a date or nothing, and npm has a version of its own


def folder() -> Path:
    return Path(os.environ.get(VARIABLE) or platformdirs.user_cache_path("gitops-gen") / "tools").absolute()


def argocd(version: str) -> Package:
    return Package("argocd", version, ("argocd",))


def _installed_argocds() -> list[Package]:
    """The newest first."""
    from gitops_gen.kube import versions  # `render` never needs it

    installed = [each.name.removeprefix("argocd-") for each in folder().glob("argocd-*")]
    return [argocd(version) for version in sorted(installed, key=versions.order, reverse=True)]


def find(program: str, version: str | None = None) -> Path | None:
    """The installed program, else the one on PATH. With `version`, an installed one of another does not count."""
    for package in _installed_argocds() if program == "argocd" else PACKAGES.values():
        if program in package.programs and version in (None, package.version) and package.installed:
            return package.prefix / "bin" / program
    found = shutil.which(program)
    if not found:
        return None
    if pinned := version or _pinned_version(program):
        notice_other_version(program, Path(found), pinned)
    return Path(found)


def notice_other_version(program: str, path: Path, pinned: str) -> None:
    """For a program from PATH: what passes with one version may fail with another, so the command says so."""
    actual = reported_version(path)
    if actual != pinned:
        what = f"{program} {actual}" if actual else f"{program} of an unknown version"
        remedy = f"`gitops-gen tools install {_install_name(program)}` brings that one."
        notices.add(f"Used {what} from PATH ({path}), not the pinned {pinned}. {remedy}")


@cache
def reported_version(path: Path, after: str = "") -> str | None:
    """The first version that a program prints of itself, or the first after some word. None if it prints none."""
    try:
        printed = process.run([path, *_VERSION_ARGUMENTS.get(path.name, ["--version"])], timeout=30)
    except (process.ProgramFailed, OSError):
        return None
    found = re.search(rf"{after}.*?(\d+\.\d+\.\d+(-(rc|alpha|beta)\.?\d+)?)", printed.decode(errors="replace"))
    return found[1] if found else None


def version_in_use(program: str) -> str:
    """For a report that names it."""
    path = require(program)
    version = _pinned_version(program) if path.is_relative_to(folder()) else reported_version(path)
    return version or "of an unknown version"


def _pinned_version(program: str) -> str | None:
    """None if nothing is pinned, or if the program does not print a version that can be compared with the pin."""
    for name, package in PACKAGES.items():
        if program in package.programs and name not in _UNVERSIONED:
            return package.version
    return None


def _install_name(program: str) -> str:
    """What `tools install` calls it."""
    return _INSTALLED_AS.get(program) or next(name for name, each in PACKAGES.items() if program in each.programs)


def require(program: str, version: str | None = None) -> Path:
    if found := find(program, version):
        return found
    tool = _install_name(program)
    wanted = f"{program} {version}" if version else program
    raise UserError(f"{wanted} is not installed. Run `gitops-gen tools install {tool}`, or put it on PATH.")


def select(names: Iterable[str]) -> list[Package]:
    """What `tools install` takes from conda-forge for these names."""
    selected = []
    for name in names:
        if name not in PACKAGES and name not in _GROUPS:
            raise UserError(f'Unknown program "{name}". {suggest(name, [*PACKAGES, *_GROUPS])}')
        selected += [PACKAGES[each] for each in _GROUPS.get(name, [name])]
    return list(dict.fromkeys(selected))


def install(packages: Iterable[Package]) -> list[Package]:
    """Installs those that are missing, and returns them. With none missing it needs no network."""
    import asyncio

    missing = [package for package in packages if not package.installed]
    if missing:
        asyncio.run(_install(missing))
    return missing


async def _install(packages: list[Package]) -> None:
    try:
        import rattler
    except ImportError:
        raise UserError("Installing programs needs py-rattler. Run `pip install py-rattler`.") from None

    downloads = packages[0].prefix.parent / "downloads"
    gateway = rattler.Gateway(cache_dir=downloads)
    for package in packages:
        try:
            records = await rattler.solve(
                ["conda-forge"],
                [f"{package.name}={package.version}"],
                gateway=gateway,
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, target_prefix=package.prefix, cache_dir=downloads, show_progress=False)
        except Exception as error:  # rattler's errors share no base class
            raise UserError(f"Could not install {package.name} {package.version} from conda-forge: {error}") from None
