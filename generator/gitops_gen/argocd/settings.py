"""Argo CD's own settings, which hold for every Application: the keys of argocd-cm and argocd-cmd-params-cm."""

from contextlib import suppress
from dataclasses import dataclass

from gitops_gen.errors import InputError
from gitops_gen.kube import yaml
from gitops_gen.kube.fields import get_map
from gitops_gen.kube.objects import Manifest

CONFIG_MAPS = ("argocd-cm", "argocd-cmd-params-cm")
HEALTH_PREFIX = "resource.customizations.health."
IGNORE_DIFFERENCES_PREFIX = "resource.customizations.ignoreDifferences."


@dataclass
class ArgoSettings:
    """As far as a repository shows them. A key that is absent here may yet be set in the cluster."""

    values: Manifest

    @property
    def server_side_diff(self) -> bool | None:
        written = self.values.get("controller.diff.server.side")
        return None if written is None else str(written).lower() == "true"

    @property
    def sync_timeout_seconds(self) -> int:
        """0 if a sync may wait for ever."""
        written = str(self.values.get("controller.sync.timeout.seconds"))
        return int(written) if written.isdecimal() and len(written) < 19 else 0

    @property
    def has_global_projects(self) -> bool:
        """They add to what other AppProjects permit."""
        return "globalProjects" in self.values

    @property
    def has_own_exclusions(self) -> bool:
        return "resource.exclusions" in self.values

    def health_check(self, group: str, kind: str) -> str:
        """The Lua that was given for a kind, if any."""
        for key in _keys(HEALTH_PREFIX, group, kind):
            if script := self.values.get(key):
                return str(script)
        return ""

    def ignore_rules(self, group: str, kind: str) -> list[Manifest]:
        """What every Application ignores in this kind, in the form of `ignoreDifferences` entries."""
        return self._rules(_keys(IGNORE_DIFFERENCES_PREFIX, group, kind))

    def ignore_rules_for_all_kinds(self) -> list[Manifest]:
        return self._rules([f"{IGNORE_DIFFERENCES_PREFIX}all"])

    def _rules(self, keys: list[str]) -> list[Manifest]:
        rules = []
        for key in keys:
            if key in self.values:
                with suppress(InputError):  # a check reports text that does not parse
                    rules.append(get_map(yaml.load(str(self.values[key]).encode())))
        return rules


def _keys(prefix: str, group: str, kind: str) -> list[str]:
    """A kind of the core group is written with or without the underscore."""
    return [f"{prefix}{group}_{kind}"] if group else [f"{prefix}{kind}", f"{prefix}_{kind}"]
