"""Reads crd_sources.yaml: where a kind's CRD comes from, for the version of its chart that the cluster runs."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from gitops_gen.build import crds
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.built import Build

Versions = Mapping[str, str]
"""Of the charts in one cluster, by their names."""


@cache
def _table() -> Manifest:
    table: Manifest = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes())
    return table


def versions_in(builds: Iterable[Build]) -> Versions:
    applications = (application for build in builds for application in build.applications)
    return {chart.name: chart.version for application in applications for chart in application.charts}


def charts(group: str) -> Iterator[tuple[str, Manifest]]:
    """Each chart that defines the group, and the values with which it does."""
    for name, source in _table()["charts"].items():
        if group in source["groups"]:
            yield name, source.get("values", {})


def files(group: str, kind: str, versions: Versions) -> Iterator[str]:
    for source in _table()["files"]:
        if group in source["groups"]:
            file = source.get("file") or f"{group}_{_plural(kind.lower())}.yaml"
            yield f"{_folder(source, versions)}/{file}"


def fetched_for(fetched: crds.Fetched, judged: Build, cluster: list[Build]) -> list[Manifest]:
    """The CRDs that a build lacks. site.lock also keeps those of other environments, and from before an upgrade."""
    versions = versions_in(cluster)
    others = {name for name in fetched.locked if _is_other_chart(name, versions) or _is_other_file(name, versions)}
    return fetched.find(crds.lacking([judged], cluster), but=others)


def _is_other_chart(download: str, versions: Versions) -> bool:
    name, _, version = download.rpartition("/")[2].partition("@")
    return versions.get(name, version) != version


def _is_other_file(download: str, versions: Versions) -> bool:
    folder, _, file = download.rpartition("/")
    for source in _table()["files"]:
        if file.partition("_")[0] in source["groups"] and source.get("chart", "").partition("@")[0] in versions:
            return folder != _folder(source, versions)
    return False


def _folder(source: Manifest, versions: Versions) -> str:
    chart, _, usual = source.get("chart", "").partition("@")
    version = versions.get(chart, usual)
    return str(source["folder"] if version == usual else source["otherVersions"].format(version=version))


def _plural(kind: str) -> str:
    if kind.endswith("y"):
        return f"{kind[:-1]}ies"
    return f"{kind}es" if kind.endswith(("s", "ch")) else f"{kind}s"
