"""site.lock: the versions in use, so that a new release of the tool moves no chart and no driver."""

from typing import Literal

from gitops_gen.kube import yaml
from gitops_gen.model.settings import Settings

LOCK_FILE = "site.lock"
_HEADER = "# Written by gitops-gen. Commit it; move a version with `gitops-gen upgrade`.\n---\n"


class Lock(Settings):
    api_version: Literal["gitops-gen/v1"] = "gitops-gen/v1"
    environments: dict[str, dict[str, dict[str, str]]] = {}
    """Environment, component, then the name of a chart or driver, and its version."""
    digests: dict[str, str] = {}
    """`repository/chart@version`, and the digest that the chart had when it was first fetched."""

    def pins(self, environment: str, component: str) -> dict[str, str]:
        return self.environments.get(environment, {}).get(component, {})

    def text(self) -> str:
        digests = {"digests": dict(sorted(self.digests.items()))} if self.digests else {}
        return _HEADER + yaml.dump({"apiVersion": self.api_version, "environments": self.environments} | digests)
