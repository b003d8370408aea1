"""A CRD's transition rules, such as `self == oldSelf`, evaluated where the API server would evaluate them."""

from collections.abc import Iterator

from gitops_gen.changes import fields, stored
from gitops_gen.changes.effects import ANY_KIND, Edit, Effect, updated
from gitops_gen.changes.fields import Item, Steps
from gitops_gen.kube import custom_resources
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.changes import Risk


@updated(ANY_KIND)
def transition_rules(edit: Edit) -> Iterator[Effect]:
    version = custom_resources.version_of(edit.cluster.crds.get((edit.id.group, edit.id.kind)), edit.after)
    if not version:
        return
    try:
        # The server reads the old object by the new CRD too.
        old = custom_resources.decode(version, edit.before).stored
        new = custom_resources.decode(version, edit.after).stored
        if old != new:
            yield from _walk(custom_resources.schema_of(version), old, new, ())
    except stored.MISSHAPEN:
        yield _unchecked("its CRD has a malformed schema, so the CRD's rules for updates were not evaluated.")


def _walk(schema: Manifest, old: object, new: object, path: Steps) -> Iterator[Effect]:
    if new is None or not schema:
        return
    if schema.get("x-kubernetes-validations"):
        yield from _evaluate(schema, old, new, path)
    if isinstance(new, dict):
        for key, value, its_schema in custom_resources.children(new, schema):
            yield from _walk(its_schema, dig(old, key), value, (*path, str(key)))
    elif isinstance(new, list) and (keys := schema.get("x-kubernetes-list-map-keys")):
        # Only in a list with keys can the server tell which old entry a new one stands for.
        old_entries = {_name(entry, keys): entry for entry in old} if isinstance(old, list) else {}
        for entry in new:
            name = _name(entry, keys)
            yield from _walk(schema.get("items") or {}, old_entries.get(name), entry, (*path, name))


def _evaluate(schema: Manifest, old: object, new: object, path: Steps) -> Iterator[Effect]:
    from gitops_gen.kube.cel import crd_rules, expressions  # the engine is slow to import, and seldom needed

    where = fields.text(path) or "the object"
    for rule in crd_rules.of(schema):
        if not crd_rules.is_transition_rule(rule) or (old is None and not crd_rules.applies_without_old_value(rule)):
            continue
        try:
            if crd_rules.holds(rule, schema, new, old):
                continue
            # Never the messageExpression, which may quote a secret.
            message = " ".join(str(rule.get("message") or crd_rules.source(rule)).split())
        except expressions.Failed:
            message = f"{crd_rules.source(rule)}, which ends in an error for these values"
        except expressions.Unsupported:
            if old != new:
                yield _unchecked(
                    f"its CRD has a rule for {where} that could not be evaluated: {crd_rules.source(rule)}"
                )
            continue
        yield Effect(Risk.BLOCKED, f"The API server will refuse it, as its CRD says of {where}: {message.rstrip('.')}.")


def _unchecked(why: str) -> Effect:
    reason = "The API server may refuse it: a rule of its CRD could not be evaluated."
    return Effect(Risk.NONE, reason, always_said=True, unchecked=(why,))


def _name(entry: object, keys: list[str]) -> Item:
    return Item("/".join(str(dig(entry, key)) for key in keys))
