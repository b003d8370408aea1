from datetime import UTC, datetime, timedelta

import lupa.lua51
import pytest

from gitops_gen.components.argocd import health_checks
from gitops_gen.kube import yaml
from gitops_gen.model import argo

AUTOMATED = {"syncPolicy": {"automated": {"prune": True}}}


def health(kind, manifest):
    """Argo CD runs Lua 5.1, without the standard libraries. A script can ask for a clock with `require`."""
    lua = lupa.lua51.LuaRuntime()
    lua.execute("string, table, math, os, io = nil")
    lua.globals().obj = lua.table_from({"metadata": {}} | manifest, recursive=True)
    return lua.execute(health_checks.scripts()[kind]).status


def status(sync="Synced", health="Healthy", phase="Succeeded", resources=()):
    states = {"sync": {"status": sync}, "health": {"status": health}, "operationState": {"phase": phase}}
    return states | {"resources": list(resources)}


@pytest.mark.parametrize(
    ("spec", "state", "wanted"),
    [
        (AUTOMATED, {}, "Progressing"),
        (AUTOMATED, status(), "Healthy"),
        (AUTOMATED, status(phase="Running"), "Progressing"),
        (AUTOMATED, status(health="Degraded"), "Degraded"),
        (AUTOMATED, status(health="Missing"), "Progressing"),
        (AUTOMATED, status(sync="Unknown"), "Progressing"),
        (AUTOMATED, status("OutOfSync", resources=[{"status": "OutOfSync"}]), "Progressing"),
        (AUTOMATED, status("OutOfSync", phase="Failed", resources=[{"status": "OutOfSync"}]), "Degraded"),
        (AUTOMATED, status("OutOfSync", resources=[{"status": "OutOfSync", "requiresPruning": True}]), "Healthy"),
        ({}, status("OutOfSync", "Missing"), "Healthy"),
    ],
)
def test_a_wave_waits_until_its_applications_are_applied_and_healthy(spec, state, wanted):
    assert health("argoproj.io_Application", {"metadata": {}, "spec": spec, "status": state}) == wanted


def ago(minutes):
    return f"{datetime.now(UTC) - timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"


def child(state, created=60, applied=60):
    fields = [{"manager": "argocd-controller", "operation": "Apply", "time": ago(applied)}]
    metadata = {"managedFields": fields, "creationTimestamp": ago(created)}
    return health("argoproj.io_Application", {"metadata": metadata, "spec": AUTOMATED, "status": state})


@pytest.mark.parametrize(
    "sick", [status(health="Progressing"), status(health="Degraded"), status(phase="Failed"), status(phase="Running")]
)
def test_the_root_waits_for_a_sick_application_only_when_it_has_just_made_it(sick):
    assert child(sick, created=0, applied=0) != "Healthy"
    assert child(sick, applied=1) == "Healthy"
    assert child(sick, applied=10) != "Healthy"


@pytest.mark.parametrize(("is_kept", "wanted"), [(True, "Healthy"), (False, "Progressing")])
def test_a_kept_application_whose_folder_is_gone_leaves_the_root_healthy(is_kept, wanted):
    metadata = {"annotations": {"argocd.argoproj.io/sync-options": "Prune=false,Delete=false"} if is_kept else {}}
    state = {"sync": {"status": "Unknown"}, "history": [{}]}
    assert health("argoproj.io_Application", {"metadata": metadata, "spec": AUTOMATED, "status": state}) == wanted


def test_an_application_that_is_briefly_degraded_does_not_fail_the_root():
    verdicts = [child(status() | {"health": {"status": "Degraded", "lastTransitionTime": ago(n)}}) for n in (1, 4)]
    assert verdicts == ["Progressing", "Degraded"]


@pytest.mark.parametrize(
    ("revision", "syncs", "wanted"), [("bad", 1, "Degraded"), ("revert", 1, "Healthy"), ("later", 0, "Degraded")]
)
def test_a_failed_hook_is_degraded_until_it_is_reverted(revision, syncs, wanted):
    failed = {"phase": "Failed", "syncResult": {"revision": "bad"}}
    state = {"sync": {"status": "Synced", "revision": revision}, "operationState": failed, "history": [{}] * syncs}
    assert child(status() | state) == wanted


def stalled(kind, state, minutes, limit="5"):
    metadata = {
        "generation": 1,
        "annotations": {argo.START_MINUTES: limit} if limit else {},
        "managedFields": [{"time": ago(600)}, {"subresource": "status", "time": ago(minutes)}],
    }
    return health(kind, {"metadata": metadata, "spec": {"replicas": 2}, "status": state})


def test_a_hook_is_given_up_only_if_its_pod_does_not_start():
    assert stalled("batch_Job", {"active": 1, "ready": 0}, 6) == "Degraded"
    assert stalled("batch_Job", {"active": 1, "ready": 0}, 4) == "Progressing"
    assert stalled("batch_Job", {"active": 1, "ready": 1}, 80) == "Progressing"
    assert stalled("batch_Job", {"active": 1, "ready": 0}, 80, limit=None) == "Progressing"
    for condition, wanted in {"Complete": "Healthy", "Failed": "Degraded", "Suspended": "Suspended"}.items():
        assert stalled("batch_Job", {"ready": 0, "conditions": [{"type": condition, "status": "True"}]}, 6) == wanted


def test_a_stateful_set_has_a_progress_deadline():
    state = {"observedGeneration": 1, "readyReplicas": 1}
    assert [stalled("apps_StatefulSet", state, minutes) for minutes in (4, 6)] == ["Progressing", "Degraded"]
    assert stalled("apps_StatefulSet", state | {"readyReplicas": 2}, 6) == "Healthy"
    assert stalled("apps_StatefulSet", state | {"readyReplicas": 2, "updateRevision": "new"}, 1) == "Progressing"


@pytest.mark.parametrize(
    ("kind", "state"),
    [
        ("cert-manager.io_Issuer", {"conditions": [{"type": "Ready", "status": "False"}]}),
        ("monitoring.coreos.com_Prometheus", {"conditions": [{"type": "Available", "reason": "NoPodReady"}]}),
        ("mellanox.com_MacvlanNetwork", {"state": "error"}),
    ],
)
def test_an_error_in_the_first_minutes_fails_no_sync(kind, state):
    verdicts = [health(kind, {"metadata": {"creationTimestamp": ago(n)}, "status": state}) for n in (1, 6)]
    assert verdicts == ["Progressing", "Degraded"]


@pytest.mark.parametrize(("condition", "wanted"), [("Established", "Healthy"), ("NamesAccepted", "Degraded")])
def test_a_new_crd_is_not_degraded(condition, wanted):
    state = {"conditions": [{"type": condition, "status": "False"}]}
    assert health("apiextensions.k8s.io_CustomResourceDefinition", {"status": state}) == wanted


def test_the_root_does_not_wait_for_itself(repo):
    repo.site().run("render")
    root = repo.argo("root")["Application"]
    assert health("argoproj.io_Application", root | {"status": status(phase="Running")}) == "Healthy"


@pytest.mark.parametrize("kind", health_checks.scripts())
def test_every_check_answers_for_an_object_that_is_new(kind):
    assert health(kind, {"metadata": {"generation": 1}, "spec": {}}) in ("Healthy", "Progressing")


def test_the_charts_read_our_values(repo, upstream):
    repo.site("platform: {cert-manager: {}, argocd: {url: https://argocd.example.org}}")
    assert upstream.unknown_values(repo.unit("argocd"), confirmed=["configs.cm", "configs.params"]) == []
    assert upstream.unknown_values(repo.unit("cert-manager")) == []


def checked_groups(config):
    keys = [key.removeprefix("resource.customizations.health.") for key in config if ".health." in key]
    return {key.partition("_")[0] for key in keys} - {"apiextensions.k8s.io", "apps", "argoproj.io", "batch"}


@pytest.mark.parametrize(
    ("text", "groups"),
    [
        ("", set()),
        ("platform: {cert-manager: {}}", {"cert-manager.io"}),
        ("platform: {kubedb: {managed: false}}", {"kubedb.com", "core.kubestash.com"}),
        ("platform: {argocd: {healthChecks: [kueue]}}", {"kueue.x-k8s.io"}),
        (
            """
            environments:
              prod: {cluster: {version: "1.34"}}
              apart: {cluster: {version: "1.34"}, platform: {kubedb: {managed: false}}}
              served: {cluster: {version: "1.34", server: "https://served.example.org"}, platform: {cert-manager: {}}}
            """,
            {"cert-manager.io"},
        ),
    ],
)
def test_argo_cd_gets_the_checks_of_the_components_that_it_syncs(repo, text, groups):
    config = repo.site(text).unit("argocd").values["configs"]["cm"]
    assert checked_groups(config) == groups
    assert "resource.customizations.health.argoproj.io_Application" in config


def test_an_app_does_not_change_the_checks(repo):
    before = repo.site('platform: {vault: {address: "https://vault.example.org"}}').unit("argocd").values
    repo.app("a", "image: registry.example.org/a:1\nsecrets: {KEY: {from: generated}}\nworkloads: {web: {}}")
    assert repo.unit("argocd").values == before


def test_a_misspelt_component_is_refused(repo):
    assert 'Did you mean "kueue"?' in repo.site("platform: {argocd: {healthChecks: [kueu]}}").problems()[0]


def test_the_owner_of_another_argo_cd_gets_a_patch(repo):
    repo.site("platform: {argocd: {managed: false}, cert-manager: {managed: false}}")
    patch = yaml.load(repo.run("show", "prod", "--health-checks").stdout)
    assert checked_groups(patch["data"]) == {"cert-manager.io"}
