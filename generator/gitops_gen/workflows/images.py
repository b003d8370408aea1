"""Every image that an environment pulls, for whoever fills a mirror."""

from collections.abc import Iterator

from gitops_gen.components.shared import images
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import POD_TEMPLATES, Manifest, dig
from gitops_gen.model.built import Application, Build
from gitops_gen.model.site import Environment

# Their tags end in the nodes' operating system, which only the operator knows.
_DRIVERS = ("driver", "doca-driver")
# They list all that could be started, not what is.
_CATALOGUES = ("apiextensions.k8s.io", "catalog.kubedb.com", "addons.kubestash.com", "stash.appscode.com")


class Gap(str):
    """Describes images that are pulled too, but cannot be named."""


def lines(env: Environment, build: Build) -> tuple[list[str], list[str]]:
    """A line for each image, with its address in the mirror after it if it has one; and the gaps."""
    found, mirrors = [each for app in build.applications for each in _of(env, app)], env.header.mirrors
    gaps = [each for each in found if isinstance(each, Gap)]
    sources = sorted({mirrors.source(each) for each in found if not isinstance(each, Gap)})
    drivers = [each for each in sources if Image.parse(each).name.rpartition("/")[2] in _DRIVERS and "nvidia" in each]
    pairs = [dict.fromkeys((each, mirrors.image(each))) for each in sources if each not in drivers]
    gaps += [Gap(f"{each}, with the nodes' operating system at the end of its tag") for each in drivers]
    return [" ".join(pair) for pair in pairs], list(dict.fromkeys(gaps))


def _of(env: Environment, application: Application) -> Iterator[str]:
    listed = set()
    for chart in application.charts:
        known = images.of_chart(chart.name)
        yield from [Gap(known["note"])] if "note" in known else []
        if known.get("version") == chart.version:
            listed.add(chart.name)
            yield from known["images"]
        elif not application.complete:
            yield Gap(f"those of the chart {chart.name} {chart.version}: run `gitops-gen fetch`")
    for resource in application.resources:
        if resource.id.group == "kubedb.com":
            yield from _of_database(env, resource.manifest)
        if resource.id[:2] in POD_TEMPLATES or (resource.chart not in listed and resource.id.group not in _CATALOGUES):
            yield from images.used(resource.manifest)
    unit = env.units.get(application.name.removeprefix(f"{env.name}-"))
    yield from unit.started_images if unit else ()


def _of_database(env: Environment, database: Manifest) -> list[str]:
    kind, version, known = database["kind"], dig(database, "spec", "version"), images.of_chart("kubedb")
    if dig(env.host.pins, "kubedb", "chart") == known["version"] and f"{kind}/{version}" in known["databases"]:
        return list(known["databases"][f"{kind}/{version}"])
    return [Gap(f"those of {kind} {version}: `kubectl get {kind.lower()}version {version} -o yaml` names them")]
