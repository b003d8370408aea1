import pytest

from tests.support.builds import DEPLOYMENT, NAMESPACE, POSTGRES, PVC, STATEFUL_SET, app, compare, edited, made, marked

CLAIM = "PersistentVolumeClaim/ns/x"
CRD = made(
    "apiextensions.k8s.io/v1/CustomResourceDefinition", "spec: {group: kubedb.com, names: {kind: Postgres}}", "x", None
)


def risks(before, after):
    return {name: str(change.risk) for name, change in compare(before, after).items()}


@pytest.mark.parametrize(
    ("manifest", "risk"),
    [
        (PVC, "destructive"),
        (NAMESPACE, "destructive"),
        (CRD, "destructive"),
        (made("minio.min.io/v2/Tenant"), "destructive"),
        (POSTGRES, "destructive"),
        (edited(POSTGRES, "spec.deletionPolicy: Halt"), "disruptive"),
        (edited(POSTGRES, "spec.deletionPolicy: DoNotTerminate"), "blocked"),
        (made("storage.kubestash.com/v1alpha1/BackupStorage", "spec: {deletionPolicy: WipeOut}"), "destructive"),
        (made("storage.kubestash.com/v1alpha1/BackupStorage", "spec: {deletionPolicy: Delete}"), "none"),
        (edited(STATEFUL_SET, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete"), "destructive"),
        (STATEFUL_SET, "disruptive"),
        (made("v1/Service"), "disruptive"),
        (made("v1/ConfigMap"), "none"),
        (made("example.org/v1/Tenant"), "none"),
    ],
)
def test_pruning_is_ranked_by_what_is_lost(manifest, risk):
    [change] = compare([app(manifest)], [app()]).values()
    assert (change.action, str(change.risk), change.noise) == ("remove", risk, False)


@pytest.mark.parametrize(
    ("claim", "pruned", "cascaded"),
    [
        (marked(PVC), "none", "none"),
        (marked(PVC, "Prune=false"), "none", "destructive"),
        (marked(PVC, "Delete=false"), "destructive", "none"),
        (marked(PVC, "keep", "helm.sh/resource-policy"), "destructive", "none"),
        (marked(PVC, "Prune=confirm,Delete=confirm"), "destructive", "destructive"),
        (marked(PVC, "Prune=False,Delete=False"), "destructive", "destructive"),
    ],
)
def test_pruning_and_cascade_need_their_own_protection(claim, pruned, cascaded):
    for after, risk in (([app()], pruned), ([], cascaded)):
        change = compare([app(claim)], after)[CLAIM]
        assert (str(change.risk), "Left behind" in change.reason, change.noise) == (risk, risk == "none", False)


@pytest.mark.parametrize(
    ("before", "after", "risk"),
    [
        ("spec.syncPolicy.automated.prune: false", "spec.syncPolicy.automated.prune: false", "none"),
        ("spec.syncPolicy.syncOptions: [Prune=false]", "spec.syncPolicy.syncOptions: [Prune=false]", "none"),
        ("", "spec.syncPolicy.automated.prune: false", "destructive"),
        ("", "spec.syncPolicy.syncOptions: [Prune=false]", "destructive"),
        ("spec.syncPolicy.syncOptions: [Prune=false]", "", "destructive"),
        ("spec.syncPolicy.automated.prune: false", "", "destructive"),
        ("spec.syncPolicy: null", "spec.syncPolicy: null", "destructive"),
    ],
)
def test_an_applications_policy_protects_only_if_both_sides_have_it(before, after, risk):
    assert risks([app(PVC, changes=before)], [app(changes=after)])[CLAIM] == risk


@pytest.mark.parametrize("kept", [{"changes": "metadata.finalizers: null"}, {"options": "Prune=false"}])
def test_an_application_that_does_not_cascade_leaves_its_objects(kept):
    assert risks([app(PVC, **kept)], []) == {"Application/argocd/app": "disruptive", CLAIM: "none"}


def test_a_renamed_application_takes_unprotected_data_with_it():
    held = (PVC, marked(POSTGRES), DEPLOYMENT, CRD)
    assert risks([app(*held)], [app(*held, name="new")]) == {
        "Application/argocd/app": "disruptive",
        "Application/argocd/new": "none",
        CLAIM: "destructive",
        "Postgres/ns/x": "none",
        "Deployment/ns/x": "disruptive",
        "CustomResourceDefinition/x": "none",
    }


@pytest.mark.parametrize(("before", "after", "risk"), [(PVC, marked(PVC), "destructive"), (marked(PVC), PVC, "none")])
def test_a_move_is_safe_only_if_the_base_protects_it(before, after, risk):
    assert risks([app(before), app(name="other")], [app(), app(after, name="other")]) == {CLAIM: risk}


def test_a_namespace_takes_protected_and_unchanged_objects_with_it():
    other = (marked(edited(POSTGRES, "spec.deletionPolicy: Halt")), edited(PVC, "metadata.namespace: elsewhere"))
    found = compare([app(NAMESPACE, marked(PVC)), app(*other, name="db")], [app(), app(*other, name="db")])
    assert {name: str(change.risk) for name, change in found.items()} == dict.fromkeys(
        ("Namespace/ns", CLAIM, "Postgres/ns/x"), "destructive"
    )
    assert "with Namespace/ns, although it is protected" in found[CLAIM].reason


def test_a_crd_takes_its_objects_with_it_unless_another_application_holds_it():
    assert risks([app(CRD, POSTGRES)], [app(POSTGRES)])["Postgres/ns/x"] == "destructive"
    shared = risks([app(CRD, POSTGRES), app(CRD, name="b")], [app(POSTGRES), app(CRD, name="b")])
    assert shared == {"CustomResourceDefinition/x": "none"}


def test_a_deployment_turned_stateful_set_does_not_roll():
    change = compare([app(DEPLOYMENT)], [app(STATEFUL_SET)])["Deployment/ns/x"]
    assert str(change.risk) == "disruptive"
    assert "StatefulSet takes its place" in change.reason


def test_an_application_that_holds_its_own_manifest_can_go():
    assert risks([app(app().manifest, PVC)], [])[CLAIM] == "destructive"
