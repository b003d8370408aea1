"""A CRD's rules about updates, such as `self == oldSelf`, evaluated where the API server would evaluate them."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from gitops_gen.changes import fields
from gitops_gen.changes.effects import ANY_KIND, Edit, Effect, updated
from gitops_gen.changes.fields import Item, Steps
from gitops_gen.kube.objects import dig
from gitops_gen.model.changes import Risk


@updated(ANY_KIND)
def _transition_rules(edit: Edit) -> Iterator[Effect]:
    for version in _listed(edit.cluster.crds.get((edit.id.group, edit.id.kind)), "spec", "versions"):
        if edit.after.get("apiVersion") == f"{edit.id.group}/{dig(version, 'name')}":
            schema = dig(version, "schema", "openAPIV3Schema")
            yield from _refusals(schema, _defaulted(schema, edit.before), _defaulted(schema, edit.after), ())


def _refusals(schema: Any, old: Any, new: Any, path: Steps) -> Iterator[Effect]:
    """A rule applies only where both objects have a value, and in a list only if its entries have keys."""
    if old is None or new is None or schema is None or not fields.differ(old, new, path):
        return
    for validation in _listed(schema, "x-kubernetes-validations"):
        rule, where = str(dig(validation, "rule")), fields.text(path) or "the object"
        if "oldSelf" not in rule:
            continue
        holds = None if dig(validation, "optionalOldSelf") else _evaluate(rule, old, new)
        if holds is None:
            yield Effect(Risk.NONE, f"Its CRD has a rule for {where} that could not be evaluated.", always_said=True)
        elif not holds:
            message = " ".join(str(dig(validation, "message", default=rule)).split()).rstrip(".")
            yield Effect(Risk.BLOCKED, f"The API server will refuse it, as its CRD says of {where}: {message}.")
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from _refusals(_below(schema, key), old[key], new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and (keys := _listed(schema, "x-kubernetes-list-map-keys")):
        before, after = ({"/".join(str(dig(each, key)) for key in keys): each for each in side} for side in (old, new))
        for name in before:
            yield from _refusals(dig(schema, "items"), before[name], after.get(name), (*path, Item(name)))


def _defaulted(schema: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [_defaulted(dig(schema, "items"), each) for each in value]
    if not isinstance(value, dict):
        return value
    properties = dig(schema, "properties")
    defaults = {key: dig(each, "default") for key, each in properties.items()} if isinstance(properties, dict) else {}
    given = {key: each for side in (defaults, value) for key, each in side.items() if each is not None}
    return {key: _defaulted(_below(schema, key), each) for key, each in given.items()}


def _evaluate(rule: str, old: Any, new: Any) -> bool | None:
    try:
        value = _compiled(rule).eval(data={"self": new, "oldSelf": old}).value()
    except (RuntimeError, OverflowError, TypeError, ValueError):  # most often a function of Kubernetes' own libraries
        return None
    return value if isinstance(value, bool) else None


@cache
def _compiled(rule: str) -> Any:
    from cel_expr_python import cel  # seldom needed

    return cel.NewEnv(variables={"self": cel.Type.DYN, "oldSelf": cel.Type.DYN}).compile(rule)


def _below(schema: Any, key: str) -> Any:
    return dig(schema, "properties", key) or dig(schema, "additionalProperties")


def _listed(data: Any, *path: str) -> list[Any]:
    return value if isinstance(value := dig(data, *path), list) else []
