"""What a chart brings, as the descriptions say. It stands in for a chart that is not in the cache."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from gitops_gen.kinds.catalogue import KindCatalogue
from gitops_gen.kube.objects import Identity


@dataclass
class ChartContents:
    installs: list[str] = field(default_factory=list)
    """The CRDs that it holds, as `group` or `group/Kind`."""
    registers: list[str] = field(default_factory=list)
    """Those that its operator registers once it runs."""
    objects: list[Identity] = field(default_factory=list)
    """Those that others refer to."""

    @property
    def is_known(self) -> bool:
        """Then it hides no other CRD."""
        return bool(self.installs or self.objects)


def contents(kinds: KindCatalogue, chart: str) -> ChartContents:
    return _by_chart(kinds).get(chart) or ChartContents()


@lru_cache(maxsize=2)
def _by_chart(kinds: KindCatalogue) -> dict[str, ChartContents]:
    found: dict[str, ChartContents] = defaultdict(ChartContents)
    for group in kinds.groups:
        sources = kinds.crd_sources(group)
        crds = [f"{group}/{kind}" for kind in sources.only] or [group]
        for chart in sources.installed_by:
            found[chart].installs += crds
        for chart in sources.registered_by:
            found[chart].registers += crds
    for group, kind, described in kinds.named_kinds():
        for chart, names in described.from_charts.items():
            found[chart].objects += [Identity(group, kind, "", name) for name in names]
    return dict(found)
