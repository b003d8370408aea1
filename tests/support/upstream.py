"""Real CRDs and chart values. They are not part of this repository: GITOPS_GEN_UPSTREAM names a folder of them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gitops_gen.kube import yaml

VARIABLE = "GITOPS_GEN_UPSTREAM"


@dataclass
class Upstream:
    """Holds `<name>/source.yaml`, `<name>/values.yaml` and `<name>/crds/*.yaml`."""

    folder: Path

    @cached_property
    def crds(self):
        """By name."""
        files = sorted(self.folder.glob("*/crds/*.yaml"))
        documents = [document for file in files for document in yaml.load_all(file.read_bytes())]
        return {each["metadata"]["name"]: each for each in documents if each["kind"] == "CustomResourceDefinition"}

    def values(self, chart):
        """The default values of a pinned chart, or None if they are not among the files."""
        for file in self.folder.glob("*/source.yaml"):
            source = yaml.load(file.read_bytes())
            if source.get("chart") == chart.name and (file.parent / "values.yaml").exists():
                assert str(source["chart_version"]) == chart.version
                return yaml.load((file.parent / "values.yaml").read_bytes())
        return None

    def unknown_values(self, unit, confirmed=()):
        """The dotted keys of a unit's values that its chart's defaults lack.

        `confirmed` are keys, with all below them, that were found in the chart's templates or are free-form.
        """
        return sorted(_unknown(unit.values, self.values(unit.chart) or {}, "", set(confirmed)))


def _unknown(ours, defaults, prefix, confirmed):
    for key, value in ours.items():
        path = prefix + key
        if path in confirmed:
            continue
        if key in defaults:
            if isinstance(value, dict) and defaults[key] and isinstance(defaults[key], dict):
                yield from _unknown(value, defaults[key], f"{path}.", confirmed)
        elif isinstance(value, dict) and value:
            yield from _unknown(value, {}, f"{path}.", confirmed)
        else:
            yield path
