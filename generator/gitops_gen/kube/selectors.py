"""Label selectors and tolerations, as Kubernetes evaluates them."""

from collections.abc import Mapping
from typing import Any

from gitops_gen.kube.objects import dig


def matches(selector: Any, labels: Mapping[str, Any]) -> bool:
    """For `matchLabels` and `matchExpressions`. An empty selector matches everything."""
    return all(satisfies(requirement, labels) for requirement in requirements(selector))


def requirements(selector: Any) -> list[Any]:
    pairs, expressions = dig(selector, "matchLabels"), dig(selector, "matchExpressions")
    return [
        *(equalities(pairs) if isinstance(pairs, dict) else ()),
        *(expressions if isinstance(expressions, list) else ()),
    ]


def equalities(labels: Mapping[str, Any]) -> list[Any]:
    return [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]


def satisfies(requirement: Any, labels: Mapping[str, Any]) -> bool:
    value, operator, values = (
        labels.get(str(dig(requirement, "key"))),
        dig(requirement, "operator"),
        dig(requirement, "values"),
    )
    values = values if isinstance(values, list) else []
    if operator in ("In", "NotIn"):
        return (value is not None and value in values) is (operator == "In")
    if operator in ("Gt", "Lt"):
        try:
            difference = int(str(value)) - int(str(dig(values, 0)))
        except ValueError:
            return False
        return difference > 0 if operator == "Gt" else difference < 0
    return (value is not None) is (operator == "Exists")


def tolerates(toleration: Any, key: str, value: str, effect: str) -> bool:
    """Whether one toleration covers one taint."""
    if dig(toleration, "effect") not in (None, "", effect) or dig(toleration, "key") not in (None, "", key):
        return False
    if dig(toleration, "operator") == "Exists":
        return True
    return bool(dig(toleration, "key") == key and dig(toleration, "value", default="") == value)
