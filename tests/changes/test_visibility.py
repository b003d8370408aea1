"""Changes that Argo CD does not see: objects outside their AppProject, and hooks."""

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.changes.comparison import Pairing
from gitops_gen.model.built import Resource
from gitops_gen.model.changes import Risk
from tests.support.builds import DEPLOYMENT, JOB, NAMESPACE, POOLS, PVC, app, build, compare, edited, made, marked

HOOK = marked(JOB, "Sync", argoproj.HOOK)
RETAG = "spec.template.spec.containers.0.image: 'web:2'"


def project(*namespaces, kinds="[]"):
    places = ", ".join(f"{{server: '*', namespace: {each}}}" for each in namespaces)
    spec = f"spec: {{destinations: [{places}], clusterResourceWhitelist: {kinds}}}"
    return made(f"{argoproj.API_VERSION}/AppProject", spec, "team", "argocd")


def team(*manifests, namespace="ns"):
    return app(*manifests, changes=f"spec.project: team, spec.destination.namespace: {namespace}")


def between(*sides):
    """Each side is its Applications and its AppProject, if Git holds one."""
    builds = []
    for applications, held in sides:
        builds.append(whole := build(applications))
        root = whole.applications[0]
        root.resources += [Resource(held, root.origin)] if held else []
    return {each.object: each for each in Pairing("prod", *builds, POOLS).changes}


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (project("new"), "Left behind: AppProject team does not permit the namespace ns"),
        (project("new", "ns"), "It is pruned. Its pods stop."),
        (None, "That needs AppProject team to go on permitting ns"),
    ],
)
def test_a_move_prunes_only_where_the_project_still_reaches(after, words):
    moved = team(edited(DEPLOYMENT, "metadata.namespace: new"), namespace="new")
    change = between(([team(DEPLOYMENT)], after and project("ns")), ([moved], after))["Deployment/ns/x"]
    assert words in change.reason
    assert change.risk == Risk.DISRUPTIVE


def test_data_is_still_at_risk_where_the_application_may_sync_first():
    before = [team(NAMESPACE, DEPLOYMENT)], project("ns", kinds="[{group: '', kind: Namespace}]")
    change = between(before, ([team(DEPLOYMENT)], project("ns")))["Namespace/ns"]
    assert change.reason.startswith("Left behind, unless app syncs before its project")
    assert change.risk == Risk.DESTRUCTIVE


def test_a_removed_application_deletes_only_what_its_project_permits():
    change = between(([team(DEPLOYMENT)], project("ns")), ([], project("other")))["Deployment/ns/x"]
    assert "does not permit the namespace ns" in change.reason


@pytest.mark.parametrize(("changes", "hangs"), [("", True), (f"metadata.finalizers: [{argoproj.FINALIZER}]", False)])
def test_a_project_must_outlive_its_application(changes, hangs):
    found = between(([team(DEPLOYMENT)], edited(project("ns"), changes)), ([], None))
    assert ("its deletion then hangs" in found["Deployment/ns/x"].reason) == hangs


@pytest.mark.parametrize(
    ("others", "runs"), [([DEPLOYMENT, PVC], False), ([edited(DEPLOYMENT, RETAG), PVC], True), ([DEPLOYMENT], True)]
)
def test_a_changed_hook_runs_only_with_another_change(others, runs):
    change = compare([app(HOOK, DEPLOYMENT, PVC)], [app(edited(HOOK, RETAG), *others)])["Job/ns/x"]
    assert change.reason.startswith("This does not run") != runs
