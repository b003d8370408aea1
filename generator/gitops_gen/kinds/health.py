"""The health checks of the descriptions, as Argo CD takes them."""

from collections.abc import Iterable
from pathlib import Path
from textwrap import indent

from gitops_gen.kinds.catalogue import KindCatalogue


def scripts(kinds: KindCatalogue, groups: Iterable[str] | None = None) -> dict[str, str]:
    """The Lua for these API groups, or for all, by Argo CD's key: `<group>_<Kind>`."""
    grace = Path(__file__).with_name("first_start.lua").read_text()
    found = {}
    for group, kind, described in kinds.named_kinds(groups):
        if not described.health:
            continue
        script = described.health.lua.rstrip("\n") + "\n"
        if described.health.first_start_grace and "Degraded" in script:
            script = f"local function check()\n{indent(script, '  ')}end\n{grace}"
        found[f"{group}_{kind}" if group else kind] = script
    return dict(sorted(found.items()))
