"""What a rule is. Every module of this package may declare rules and checks; there is no list to edit."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from gitops_gen import checks
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.objects import FieldPath, identity
from gitops_gen.model.built import Application, ChartUse, Resource
from gitops_gen.model.findings import Finding, Severity, Unchecked

Check = Callable[[Scope], Iterable[Finding | Unchecked]]


@dataclass(frozen=True)
class Rule:
    id: str
    """Users write it in waivers, so it never changes."""
    severity: Severity
    reason: str
    """What goes wrong in a cluster, for the reference page."""
    fix: str
    command: Literal["validate", "lint"] = "validate"

    def at(
        self, resource: Resource, message: str, field: FieldPath = (), *, severity: Severity | None = None
    ) -> Finding:
        """A finding about an object. The message says what is wrong, then what to do."""
        return Finding(self.id, severity or self.severity, message, resource.origin, str(resource.id), field)

    def in_values(self, application: Application, chart: ChartUse, message: str, field: FieldPath) -> Finding:
        """A finding about the values that an Application gives a chart."""
        name = str(identity(application.manifest or {}))
        return Finding(self.id, self.severity, message, chart.origin, name, field, application.name)


_registered: list[tuple[Check, tuple[Rule, ...]]] = []


def check(*rules: Rule) -> Callable[[Check], Check]:
    """Registers a function that yields the findings of these rules, and what it could not check."""

    def register(function: Check) -> Check:
        _registered.append((function, rules))
        return function

    return register


@cache
def registered() -> list[tuple[Check, tuple[Rule, ...]]]:
    for module in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}."):
        importlib.import_module(module.name)
    return sorted(_registered, key=lambda entry: entry[1][0].id)
