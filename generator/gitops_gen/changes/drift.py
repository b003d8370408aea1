"""One object of a live cluster against Git. The risk is that of the sync which would end the drift."""

from collections.abc import Iterable
from dataclasses import dataclass

from gitops_gen.argocd import ignored, tracking
from gitops_gen.changes import effects, fields, judging, managers, owned, protection
from gitops_gen.changes.effects import Effect, TargetCluster
from gitops_gen.changes.fields import Delta
from gitops_gen.changes.owned import Owned
from gitops_gen.changes.redaction import LAST_APPLIED, Redactor, without_tokens
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.changes import Action, Change, Field, Risk

_BOOKKEEPING = (
    *(("status",), ("metadata", "managedFields"), ("metadata", "generation"), ("metadata", "resourceVersion")),
    *(("metadata", "annotations", name) for name in (*tracking.ANNOTATIONS, LAST_APPLIED)),
    ("metadata", "annotations", "deprecated.daemonset.template.generation"),
)
_TRACKING_LABEL = ("metadata", "labels", tracking.LABEL)


@dataclass
class Drift:
    environment: str
    cluster: TargetCluster
    redactor: Redactor

    def missing(self, wanted: Owned) -> Change:
        verdict = effects.verdict(judging.creation(wanted, self.cluster), "")
        return self._change(wanted, "add", verdict.risk, f"It is in Git, but not in the cluster. {verdict.reason}")

    def leftover(self, live: Owned) -> Change:
        if protection.is_safe_from_pruning(live):
            return self._change(live, "remove", Risk.NONE, "It is no longer in Git, and is protected from pruning.")
        lost = effects.verdict(judging.loss(live, self.cluster), "")
        outcome = f"If it is pruned: {lost.reason}" if lost.reason else ""
        return self._change(live, "remove", lost.risk, f"Argo CD applied it, but it is no longer in Git. {outcome}")

    def changed(self, wanted: Owned, live: Manifest, predicted: Manifest | None) -> Change | None:
        """`predicted` is what a sync would make of it, or None if the server refuses that sync."""
        rules = ignored.rules(wanted.application.manifest, wanted.id)
        current, written = ignored.without(live, rules), ignored.without(owned.comparable(wanted.manifest), rules)
        to_git = _heeded(fields.between(current, written), wanted, live)
        if predicted is None:  # the server's defaults are then unknown, so only what Git sets can be compared
            undone = [delta for delta in to_git if delta.after is not None]
        else:
            undone = _heeded(fields.between(current, ignored.without(predicted, rules)), wanted, live)
        added = _added_by_hand(to_git, undone, live)
        if not undone and not added:
            return None
        found = self._sync_effects(wanted, live, predicted, undone)
        shown = [self._field(wanted, live, delta) for delta in (*undone, *added)]
        people = " and ".join(dict.fromkeys(field.manager for field in shown if field.manager))
        reason = f"It differs from Git{f' in fields set by {people}' if people else ''}."
        reason += f" On sync: {found.reason}" if found.reason else ""
        reason += " Argo CD neither sees nor removes fields that were added." if added else ""
        return self._change(wanted, "change", found.risk, reason, shown)

    def _sync_effects(self, wanted: Owned, live: Manifest, predicted: Manifest | None, deltas: list[Delta]) -> Effect:
        edit = effects.Edit(wanted.id, live, predicted or wanted.manifest, deltas, self.cluster)
        found = list(effects.updated.effects(edit)) if deltas else []
        if predicted is None and not any(effect.risk == Risk.BLOCKED for effect in found):
            found.append(Effect(Risk.BLOCKED, "The cluster refuses Git's version of it."))
        if predicted is not None:  # the server has accepted it, and its word counts for more than our rules
            found = [effect for effect in found if effect.risk != Risk.BLOCKED and not effect.unchecked]
        return effects.verdict(found, "")

    def _field(self, wanted: Owned, live: Manifest, delta: Delta) -> Field:
        manager = next(iter(managers.of(live, delta.path)), "")
        return self.redactor.field(delta, live, wanted.manifest, manager=manager)

    def _change(self, each: Owned, action: Action, risk: Risk, reason: str, shown: Iterable[Field] = ()) -> Change:
        reason = without_tokens(reason.strip())
        return Change(self.environment, each.application.name, str(each.id), action, risk, reason, list(shown))


def _heeded(deltas: Iterable[Delta], wanted: Owned, live: Manifest) -> list[Delta]:
    trusted = set(ignored.managers(ignored.rules(wanted.application.manifest, wanted.id)))
    skipped = [*_BOOKKEEPING, *([] if dig(wanted.manifest, *_TRACKING_LABEL) else [_TRACKING_LABEL])]
    if wanted.manifest.get("aggregationRule"):  # a controller fills these in
        skipped.append(("rules",))
    return [
        delta
        for delta in deltas
        if not any(delta.path[: len(path)] == path for path in skipped)
        and not (trusted and trusted.intersection(managers.of(live, delta.path)))
    ]


def _added_by_hand(to_git: list[Delta], undone: list[Delta], live: Manifest) -> list[Delta]:
    """The fields that a person added, and that no sync would touch."""
    synced = {delta.path for delta in undone}
    above_synced = {parent for path in synced for parent in _with_parents(path)}
    added = []
    for delta in to_git:
        if delta.after is not None or delta.path in above_synced or synced.intersection(_with_parents(delta.path)):
            continue
        if managers.is_person(managers.of(live, delta.path)):
            added.append(delta)
    return added


def _with_parents(path: fields.Steps) -> list[fields.Steps]:
    return [path[:length] for length in range(len(path) + 1)]
