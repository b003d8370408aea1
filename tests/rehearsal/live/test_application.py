"""The statuses are in the shape of Argo CD's `ApplicationStatus`."""

import pytest

from gitops_gen.argocd.argoproj import REFRESH
from gitops_gen.kube import yaml
from gitops_gen.rehearsal.live.application import LiveApplication

REPO = "https://git.example.org/site.git"
WELL = "sync: {status: Synced, revision: new}, health: {status: Healthy}"
LEFTOVER = """sync: {status: OutOfSync}, health: {status: Healthy},
    resources: [{kind: Service, name: old, status: OutOfSync, requiresPruning: true}]"""


def application(status, automated="{prune: true}", metadata=""):
    spec = f"{{source: {{repoURL: '{REPO}'}}, syncPolicy: {{automated: {automated}}}}}"
    return LiveApplication(yaml.load(f"{{metadata: {{name: web, {metadata}}}, spec: {spec}, status: {{{status}}}}}"))


@pytest.mark.parametrize(
    ("status", "state", "is_green"),
    [
        ("", "Unknown, Unknown", False),
        (WELL, "Synced, Healthy", True),
        ("sync: {status: Synced}, health: {status: Suspended}", "Synced, Suspended", True),
        ("sync: {status: Synced}, health: {status: Progressing}", "Synced, Progressing", False),
        (WELL + ", operationState: {phase: Running}", "syncing", False),
        (WELL + ", operationState: {phase: Running, retryCount: 2}", "syncing, retry 2", False),
        (
            WELL + ", operationState: {phase: Failed, syncResult: {revision: new}}",
            "Synced, Healthy, sync failed",
            False,
        ),
        (WELL + ", operationState: {phase: Failed, syncResult: {revision: old}}", "Synced, Healthy", True),
        (WELL + ", operationState: {phase: Error}", "Synced, Healthy, sync failed", False),
    ],
)
def test_what_a_status_comes_to(status, state, is_green):
    assert (application(status).state, application(status).is_green) == (state, is_green)


@pytest.mark.parametrize("metadata", [f"annotations: {{{REFRESH}: hard}}", "deletionTimestamp: '2030-01-01T00:00:00Z'"])
def test_one_that_is_being_refreshed_or_deleted_is_not_green(metadata):
    assert not application(WELL, metadata=metadata).is_green


def test_leftovers_are_green_only_where_nothing_is_pruned():
    assert application(LEFTOVER, automated="{}").is_green
    assert not application(LEFTOVER).is_green
    assert not application(LEFTOVER.replace(", requiresPruning: true", ""), automated="{}").is_green


@pytest.mark.parametrize(("policy", "expected"), [("{}", True), ("{enabled: false}", False), ("null", False)])
def test_whether_it_syncs_by_itself(policy, expected):
    assert application(WELL, automated=policy).is_automated == expected


def test_a_running_sync_with_an_end_waits_for_its_retry():
    assert application("operationState: {phase: Running, finishedAt: '2030-01-01T00:00:00Z'}").is_backing_off
    assert not application("operationState: {phase: Running}").is_backing_off


def test_it_has_seen_a_commit_that_any_of_its_sources_is_at():
    several = application("sync: {revisions: [1.2.3, new]}")
    assert (several.has_seen(REPO, ["HEAD"], "new"), several.has_seen(REPO, ["HEAD"], "newer")) == (True, False)
    assert several.has_seen("https://git.example.org/other.git", ["HEAD"], "newer")
    assert several.has_seen(REPO, ["another-branch"], "newer")


def test_a_retry_is_no_progress_but_a_further_object_is():
    def position(retries, *names):
        results = ", ".join(f"{{kind: Job, name: {name}, hookPhase: Failed}}" for name in names)
        return application(
            f"operationState: {{retryCount: {retries}, syncResult: {{resources: [{results}]}}}}"
        ).position

    assert position(1, "a") == position(2, "a") != position(2, "a", "b")
