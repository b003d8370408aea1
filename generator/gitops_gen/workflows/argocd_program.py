"""Brings the `argocd` program of the same version as a site's Argo CD."""

import re
from collections.abc import Iterator
from pathlib import Path

from gitops_gen.argocd import versions
from gitops_gen.build import cache, chart_store
from gitops_gen.build.chart_store import ChartName, ChartStore
from gitops_gen.clients import argocd_release, downloads, tools
from gitops_gen.components import argocd
from gitops_gen.errors import UserError
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import dig
from gitops_gen.model.site import Environment
from gitops_gen.site import loading, reading


def version_of(env: Environment) -> str:
    """Such as 3.4.4. Of any but the default chart, only the chart itself tells."""
    version = argocd.stated_version(env) or _app_version(env)
    if not (found := re.match(r"v?(\d+\.\d+\.\d+(-rc\d+)?)", version)):
        raise UserError(f'"{version}" in {env.name} names no release of Argo CD. Write all of it, as in v3.4.4.')
    return found[1]


def _app_version(env: Environment) -> str:
    chart = argocd.installed_chart(env)
    if chart is None or chart.version == versions.PINNED_CHART:
        return versions.PINNED
    store = ChartStore(cache.folder(env.site.root), env.site.root)
    archive = store.find(ChartName.of(chart.repository, chart.name, chart.version))
    try:
        files = chart_store.unpack(archive.read_bytes() if archive else b"")
    except ValueError:
        message = f"Only the chart argo-cd {chart.version} tells its version of Argo CD. Run `gitops-gen fetch` first."
        raise UserError(message) from None
    return str(dig(yaml.load(files["Chart.yaml"]), "appVersion"))


def install(start: Path, mirror: str | None, authority: Path | None) -> Iterator[tuple[tools.Package, bool]]:
    """Each version that is needed, and whether it was missing. Outside a site, that is the pinned one."""
    for version, (releases, site_authority) in _wanted(start).items():
        package = tools.argocd(version)
        missing = not package.installed
        if missing:
            with downloads.authorities(authority or site_authority) as trusted:
                argocd_release.install(package, mirror or releases, trusted)
        yield package, missing


def _wanted(start: Path) -> dict[str, tuple[str, Path | None]]:
    """For each version, the address of the releases, and its private authority."""
    if not reading.find_root(start):
        return {versions.PINNED: (argocd_release.RELEASES, None)}
    site, wanted = loading.load(start), dict[str, tuple[str, Path | None]]()
    for env in site.environments.values():
        mirrors = env.header.mirrors
        authority = site.root / mirrors.ca if mirrors.ca else None
        wanted.setdefault(version_of(env), (mirrors.chart_repository(argocd_release.RELEASES), authority))
    return wanted
