from types import SimpleNamespace

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Identity
from gitops_gen.model.changes import Change, Risk
from gitops_gen.rehearsal.live import census
from gitops_gen.rehearsal.live.application import LiveApplication
from gitops_gen.rehearsal.live.census import Census, Happening

WEB = Identity("apps", "Deployment", "shop", "web")


def look(uid="1", *, kind="Deployment", wanted=True, seen=True, pods="a", **metadata):
    live = {WEB: {"kind": kind, "metadata": {"uid": uid, **metadata}}} if uid else {}
    return Census(live, {WEB} if wanted else set(), {WEB} if seen else set(), {WEB: set(pods)}, set())


NOTHING = look(None, wanted=False, seen=False)
HOOK = {"kind": "Job", "annotations": {argoproj.HOOK: "PreSync"}}


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        (look(), look(), None),
        (NOTHING, look(), "created"),
        (look(), look("2"), "recreated"),
        (look(), look(pods="b"), "restarted"),
        (look(), look(pods="ab"), None),
        (look(), NOTHING, "pruned"),
        (look(), look(wanted=False), "kept"),
        (look(), look(wanted=False, seen=False, annotations={argoproj.SYNC_OPTIONS: "Delete=false"}), "kept"),
        (look(), look(wanted=False, seen=False), "orphaned"),
        (look(), look(deletionTimestamp="2030-01-01T00:00:00Z"), "stuck"),
        (look(**HOOK), look("2", **HOOK), "ran"),
        (look(**HOOK), NOTHING, None),
    ],
)
def test_what_happened_between_two_looks(before, after, outcome):
    assert census.between(before, after) == ([Happening(outcome, WEB)] if outcome else [])


@pytest.mark.parametrize(
    ("outcome", "said", "words"),
    [
        ("created", {}, None),
        ("created", None, "diff did not list it"),
        ("restarted", {"restarts": (str(WEB),)}, None),
        ("restarted", {}, "diff did not say so"),
        (None, {"restarts": (str(WEB),)}, "they did not"),
        ("pruned", {"deletes": True}, None),
        ("recreated", {}, "did not say that it is deleted"),
        ("kept", {"deletes": True}, "diff said that it is deleted"),
    ],
)
def test_where_diff_said_otherwise(outcome, said, words):
    changes = [] if said is None else [Change("prod", "prod-web", str(WEB), "change", Risk.NONE, "", **said)]
    found = list(census.unforeseen([Happening(outcome, WEB)] if outcome else [], changes))
    assert [(about, text.endswith(words or "")) for about, text in found] == ([(WEB, True)] if words else [])


def test_a_census_counts_what_our_applications_track_and_no_copies_of_their_annotation():
    def secret(name, tracking):
        return objects.make("v1", "Secret", name, "shop", annotations={argoproj.TRACKING_ID: tracking})

    stored = [
        secret("ours", "web:/Secret:shop/ours"),
        secret("copy", "web:/Secret:shop/ours"),
        secret("theirs", "other:/Secret:shop/theirs"),
    ]
    api = SimpleNamespace(kinds=lambda: [("v1", "Secret")], metadata=lambda *kind: stored)
    ctx = SimpleNamespace(api=api, cluster=SimpleNamespace(all=lambda *kind: []))
    taken = census.take(ctx, [LiveApplication(objects.make(argoproj.API_VERSION, "Application", "web", "argocd"))])
    assert [each.name for each in taken.live] == ["ours"]
    assert census.take(ctx, [], taken).live == taken.live
