"""The pinned programs: where they are, and how to get them from conda-forge."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import platformdirs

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


def folder() -> Path:
    return Path(os.environ.get(VARIABLE) or platformdirs.user_cache_path("gitops-gen") / "tools").absolute()


def argocd(version: str) -> Package:
    return Package("argocd", version, ("argocd",))


def _installed_argocds() -> list[Package]:
    """The newest first."""
    versions = [each.name.removeprefix("argocd-") for each in folder().glob("argocd-*")]
    versions.sort(key=lambda version: [int(number) for number in re.findall(r"\d+", version)], reverse=True)
    return [argocd(version) for version in versions]


def find(program: str, version: str | None = None) -> Path | None:
    """The installed program, else the one on PATH. With `version`, an installed one of another does not count."""
    for package in _installed_argocds() if program == "argocd" else PACKAGES.values():
        if program in package.programs and version in (None, package.version) and package.installed:
            return package.prefix / "bin" / program
    found = shutil.which(program)
    return Path(found) if found else None


def require(program: str, version: str | None = None) -> Path:
    if found := find(program, version):
        return found
    tool = _INSTALLED_AS.get(program) or next(tool for tool, each in PACKAGES.items() if program in each.programs)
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
