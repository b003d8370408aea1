"""Each command is asked the same question, and must give the answer of Argo CD's source."""

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.build.builder import Builder
from gitops_gen.kube import objects, yaml
from gitops_gen.rehearsal import syncing
from gitops_gen.rehearsal.live import census
from tests.support.builds import DEPLOYMENT, JOB, NAMESPACE, PVC, app, build, compare, edited, made
from tests.support.in_memory import said, scope_of

HOOK, WAVE, OPTIONS = argoproj.HOOK, argoproj.WAVE, argoproj.SYNC_OPTIONS
HELM, WEIGHT, KEEP = argoproj.HELM_HOOK, argoproj.HELM_HOOK_WEIGHT, {argoproj.HELM_RESOURCE_POLICY: "keep"}


def annotated(manifest, annotations):
    return manifest | {"metadata": manifest["metadata"] | {"annotations": annotations}}


def with_options(*options):
    return f"spec.syncPolicy.syncOptions: {list(options)}"


def rendered_with(repo, manifest):
    """The objects of an app that holds this one, as `render` and `build` make them."""
    repo.site("")
    repo.write("apps/a/app.yaml", "{image: web:1, manifests: [own.yaml], workloads: {s: {}}, environments: {prod: {}}}")
    repo.write("apps/a/own.yaml", yaml.dump(edited(manifest, "metadata.namespace: null")))
    return repo.objects("a")


@pytest.mark.parametrize(
    ("annotations", "is_hook"),
    [
        ({}, False),
        ({HOOK: "Sync"}, True),
        ({HOOK: " PostSync , PreSync"}, True),
        ({HOOK: "Skip,Sync"}, True),
        ({HOOK: "Skip"}, False),
        ({HOOK: "Skip", HELM: "pre-install"}, False),
        ({HELM: "post-upgrade"}, True),
        ({HELM: "crd-install"}, False),
    ],
)
def test_what_is_a_hook(repo, annotations, is_hook):
    job = annotated(JOB, annotations)
    identity = objects.identity(job)

    def look(uid):
        return census.Census({identity: edited(job, f"metadata.uid: {uid}")}, {identity}, {identity}, {}, set())

    answers = {
        "render": "ConfigMap/a.hooks" in rendered_with(repo, job),
        "validate": bool(said(scope_of(app(job)), "argocd-only-hooks")),
        "diff": not compare([app(job)], [app()])[str(identity)].deletes,
        "rehearse --argocd": census.between(look("a"), look("b"))[0].outcome == "ran",
    }
    assert answers == dict.fromkeys(answers, is_hook)


@pytest.mark.parametrize(
    ("annotations", "step"),
    [
        ({HELM: "pre-upgrade", WEIGHT: "-2"}, "PreSync wave -2"),
        ({HOOK: "PostSync, PreSync"}, "PreSync wave 0"),
        ({HOOK: "PreDelete", HELM: "pre-install"}, "PreSync wave 0"),
        ({HOOK: "Sync", HELM: "pre-install", WEIGHT: "+4"}, "wave 4"),
        ({WEIGHT: "3"}, "wave 3"),
        ({WAVE: "2", WEIGHT: "3"}, "wave 2"),
        ({WAVE: " 2", WEIGHT: "3"}, "wave 3"),
        ({WAVE: "1_0"}, "wave 0"),
    ],
)
def test_when_an_object_is_applied(annotations, step):
    secret = annotated(made("v1/Secret", name="login"), {WAVE: "9"})
    job = edited(JOB, "spec.template.spec.containers.0.envFrom: [{secretRef: {name: login}}]")
    application = app(annotated(job, annotations), secret)
    [finding] = said(scope_of(application), "argocd-order")
    assert f"it is in {step} and needs" in finding
    assert str(syncing.turn_of(application, application.resources[0]).step) == step


def test_a_hooks_weight_is_the_wave_that_its_receipt_follows(repo):
    rendered = rendered_with(repo, annotated(JOB, {HOOK: "Sync", WEIGHT: "7"}))
    assert WAVE not in rendered["Job/x"]["metadata"]["annotations"]
    assert rendered["ConfigMap/a.hooks"]["metadata"]["annotations"][WAVE] == "8"


def test_an_empty_hook_type_is_reported_as_never_applied():
    [finding] = said(scope_of(app(annotated(JOB, {HOOK: ""}))), "argocd-hook")
    assert "never applied" in finding


def is_deleted(before, after):
    """The one answer of `diff` and `rehearse` about the Deployment."""
    by_diff = compare(before, after)["Deployment/ns/x"].deletes
    by_rehearsal = any(each.id.kind == "Deployment" for each in syncing.deleted_by_change(build(before), build(after)))
    assert by_diff == by_rehearsal
    return by_diff


@pytest.mark.parametrize(
    ("annotations", "of_application", "is_pruned", "goes_with_application"),
    [
        ({}, [], True, True),
        ({OPTIONS: "Validate=false , Prune=false "}, [], False, True),
        ({OPTIONS: "Prune = false"}, [], True, True),
        ({OPTIONS: "Prune=falsely,NoDelete=false"}, [], True, True),
        ({OPTIONS: "Prune=confirm,Delete=confirm"}, [], True, True),
        ({OPTIONS: "Prune=true,Prune=false"}, [], True, True),
        ({OPTIONS: "Delete=false"}, [], True, False),
        (KEEP, [], True, False),
        ({}, ["Prune=false"], False, True),
        ({}, ["Delete=false"], True, False),
        ({}, [" Prune=false", "Validate=false,Delete=false"], True, True),
        ({OPTIONS: "Prune=confirm,Delete=true"}, ["Prune=false", "Delete=false"], True, True),
    ],
)
def test_what_is_deleted(annotations, of_application, is_pruned, goes_with_application):
    options = with_options(*of_application)
    before = [app(annotated(DEPLOYMENT, annotations), changes=options)]
    assert is_deleted(before, [app(changes=options)]) is is_pruned
    assert is_deleted(before, []) is goes_with_application

    # A PVC that outlives its Application is lost with its Namespace all the same.
    holder = app(annotated(PVC, annotations), annotated(NAMESPACE, {OPTIONS: "Delete=true"}), changes=options)
    assert bool(said(scope_of(holder), "argocd-data-at-risk")) is not goes_with_application


@pytest.mark.parametrize(("ending", "cascades"), [("", True), ("/background", True), ("/backgrund", False)])
def test_which_finalizers_cascade(ending, cascades):
    application = app(DEPLOYMENT, changes=f"metadata.finalizers: [{argoproj.FINALIZER}{ending}]")
    assert bool(said(scope_of(application), "argocd-unread-key")) is not cascades
    assert is_deleted([application], []) is cascades


def test_an_application_that_does_not_prune_deletes_nothing():
    policy = "spec.syncPolicy.automated.prune: false"
    assert not is_deleted([app(DEPLOYMENT, changes=policy)], [app(changes=policy)])


def test_the_wait_for_a_confirmation_is_said_where_the_application_asks_for_it():
    options = with_options("Prune=confirm")
    change = compare([app(DEPLOYMENT, changes=options)], [app(changes=options)])["Deployment/ns/x"]
    assert "once a person confirms" in change.reason


def test_an_object_that_becomes_skipped_is_neither_applied_nor_pruned(repo):
    repo.write("web/all.yaml", yaml.dump(annotated(DEPLOYMENT, {HOOK: "Skip"})))
    [built] = Builder(repo.root).paths(["web"]).applications
    assert built.resources == []
    successor = app()
    successor.marked_skip = built.marked_skip
    assert not is_deleted([app(DEPLOYMENT)], [successor])


@pytest.mark.parametrize(
    ("own", "of_application", "is_recreated"),
    [
        ("Force=true, Replace=true", [], True),
        ("Force=true", ["Replace=true"], True),
        ("Force=true,Replace=false", ["Replace=true"], True),
        ("Replace=true", ["Force=true"], False),
    ],
)
def test_what_is_deleted_and_created_again(own, of_application, is_recreated):
    claim, options = annotated(PVC, {OPTIONS: own}), with_options(*of_application)
    before = app(claim, changes=options)
    [change] = compare([before], [app(edited(claim, "metadata.labels: {a: b}"), changes=options)]).values()
    assert (str(change.risk) == "destructive") is is_recreated
    assert bool(said(scope_of(before), "argocd-data-at-risk")) is is_recreated


def test_the_commit_that_removes_force_is_still_applied_with_it():
    [change] = compare([app(annotated(PVC, {OPTIONS: "Force=true,Replace=true"}))], [app(PVC)]).values()
    assert str(change.risk) == "destructive"


@pytest.mark.parametrize(
    ("own", "of_application", "is_server_side"),
    [
        ("", ["ServerSideApply=true"], True),
        ("Validate=false, ServerSideApply=true", ["ServerSideApply=false"], True),
        ("ServerSideApply=false", ["ServerSideApply=true"], False),
        ("", ["Validate=false,ServerSideApply=true"], False),
    ],
)
def test_what_is_applied_on_the_server(own, of_application, is_server_side):
    large = made("v1/ConfigMap") | {"data": {"text": "x" * 300_000}}
    repeating = edited(DEPLOYMENT, "spec.template.spec.containers.0.env: [{name: A, value: a}, {name: A, value: b}]")
    held = [annotated(each, {OPTIONS: own}) for each in (large, repeating)]
    scope = scope_of(app(*held, changes=with_options(*of_application)))
    assert bool(said(scope, "argocd-too-large")) is not is_server_side
    assert said(scope, "duplicate-entry")[0].startswith("error") is is_server_side
