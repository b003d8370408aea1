"""Which health checks an Argo CD gets: those of the components on the clusters that it syncs.

They follow the platform and never the apps, so that adding an app does not touch Argo CD's values.
"""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from textwrap import indent

from gitops_gen.argocd.settings import HEALTH_PREFIX
from gitops_gen.model.site import Environment

_HERE = Path(__file__).parent


def components_of(env: Environment) -> set[str]:
    """Those on the environment's cluster, whoever installs them."""
    names = set(env.platform)
    # Somebody else's KubeDB comes with their backup operator, which the platform does not list.
    if backup_operator := getattr(env.platform.get("kubedb"), "backups", None):
        names.add(backup_operator)
    return names & set(components_with_checks())


@cache
def components_with_checks() -> list[str]:
    return sorted(folder.parent.name.replace("_", "-") for folder in _HERE.parent.glob("*/health"))


def scripts(components: Collection[str] | None = None) -> dict[str, str]:
    """The Lua by `<group>_<Kind>`: for Kubernetes' and Argo CD's own kinds, and for these components, or all."""
    checks: dict[str, str] = {}
    first_start = (_HERE / "first_start.lua").read_text()
    for component in components_with_checks() if components is None else {"argocd", *components}:
        for file in (_HERE.parent / component.replace("-", "_")).glob("health/*.lua"):
            group, _, kinds = file.stem.partition("_")
            script = file.read_text()
            # Argo CD's own kinds have no operator, and a check that reads the object's age has made its own choice.
            if '"Degraded"' in script and "creationTimestamp" not in script and component != "argocd":
                script = f"local function check()\n{indent(script, '  ')}end\n{first_start}"
            checks |= {f"{group}_{kind}": script for kind in kinds.split("+")}
    return dict(sorted(checks.items()))


def config(components: Collection[str] | None = None) -> dict[str, str]:
    """The same, as keys of the ConfigMap argocd-cm."""
    return {HEALTH_PREFIX + kind: script for kind, script in scripts(components).items()}
