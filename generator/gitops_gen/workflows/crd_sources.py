"""Where `fetch` finds a CRD that no chart of an environment renders, for the version of the operator that it runs.

An operator may register its CRDs when it starts, or the cluster may have it already.
"""

from collections.abc import Iterable, Mapping

from gitops_gen.build import crds
from gitops_gen.kinds.catalogue import KindCatalogue
from gitops_gen.kinds.description import CrdFiles
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.built import Build

Versions = Mapping[str, str]
"""Of the charts in one cluster, by their names."""


def versions_in(builds: Iterable[Build]) -> Versions:
    applications = (application for build in builds for application in build.applications)
    return {chart.name: chart.version for application in applications for chart in application.charts}


def url_of(source: CrdFiles, group: str, kind: str, versions: Versions) -> str:
    file = source.file or f"{group}_{_plural(kind.lower())}.yaml"
    return f"{_folder(source, versions)}/{file}"


def fetched_for(fetched: crds.Fetched, judged: Build, cluster: list[Build]) -> list[Manifest]:
    """The CRDs that a build lacks. site.lock also keeps those of other environments, and from before an upgrade."""
    versions = versions_in(cluster)
    others = set()
    for download in fetched.locked:
        if _is_other_chart(download, versions) or _is_other_file(judged.kinds, download, versions):
            others.add(download)
    return fetched.find(crds.lacking([judged], cluster), but=others)


def _is_other_chart(download: str, versions: Versions) -> bool:
    name, _, version = download.rpartition("/")[2].partition("@")
    return versions.get(name, version) != version


def _is_other_file(kinds: KindCatalogue, download: str, versions: Versions) -> bool:
    folder, _, file = download.rpartition("/")
    source = kinds.crd_sources(file.partition("_")[0]).fetch_files
    if not source or source.chart.partition("@")[0] not in versions:
        return False
    return folder != _folder(source, versions)


def _folder(source: CrdFiles, versions: Versions) -> str:
    chart, _, usual = source.chart.partition("@")
    version = versions.get(chart, usual)
    if version == usual or not source.other_versions:
        return source.folder.rstrip("/")
    return source.other_versions.replace("{version}", version).rstrip("/")


def _plural(kind: str) -> str:
    if kind.endswith("y"):
        return f"{kind[:-1]}ies"
    return f"{kind}es" if kind.endswith(("s", "ch")) else f"{kind}s"
