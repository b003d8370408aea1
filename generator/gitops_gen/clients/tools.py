"""The pinned programs: where they are, and how to get them from conda-forge."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import platformdirs

from gitops_gen.errors import UserError


class Package(NamedTuple):
    name: str
    version: str
    programs: tuple[str, ...]

    @property
    def prefix(self) -> Path:
        folder = os.environ.get("GITOPS_GEN_TOOLS") or platformdirs.user_cache_path("gitops-gen") / "tools"
        return Path(folder).absolute() / f"{self.name}-{self.version}"

    @property
    def installed(self) -> bool:
        return all((self.prefix / "bin" / program).exists() for program in self.programs)


PACKAGES = {
    "kustomize": Package("kustomize", "5.8.1", ("kustomize",)),  # as in Argo CD
    "helm": Package("kubernetes-helm", "4.2.0", ("helm",)),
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
}
EVERYDAY = ("kustomize", "helm", "kubectl", "etcd", "kubernetes")


def find(program: str) -> Path | None:
    """The pinned program if it is installed, else the one on PATH."""
    for package in PACKAGES.values():
        if program in package.programs and package.installed:
            return package.prefix / "bin" / program
    found = shutil.which(program)
    return Path(found) if found else None


def require(program: str) -> Path:
    if found := find(program):
        return found
    tool = next(tool for tool, package in PACKAGES.items() if program in package.programs)
    raise UserError(f"{program} is not installed. Run `gitops-gen tools install {tool}`, or put it on PATH.")


def install(tools: Iterable[str]) -> list[Package]:
    """Installs those that are missing, and returns them. With none missing it needs no network."""
    import asyncio

    missing = [PACKAGES[tool] for tool in tools if not PACKAGES[tool].installed]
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
