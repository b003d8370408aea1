"""For programs. Nothing is folded."""

import json
from dataclasses import asdict

from gitops_gen.model.changes import Change, Comparison, Field


def render(comparison: Comparison) -> str:
    changes, unchecked = map(_change, comparison.ranked()), map(asdict, comparison.unchecked)
    return json.dumps({"changes": list(changes), "unchecked": list(unchecked)}, indent=2) + "\n"


def _change(change: Change) -> dict[str, object]:
    return {
        "environment": change.environment or None,
        "application": change.application,
        "object": change.object,
        "action": change.action,
        "risk": str(change.risk),
        "reason": change.reason,
        "fields": list(map(_field, change.fields)),
        **_if_set(accepted=change.accepted, link=change.link),
    }


def _field(field: Field) -> dict[str, object]:
    values = {"path": field.path, "before": field.before, "after": field.after}
    return values | _if_set(diff=field.diff, manager=field.manager)


def _if_set(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value}
