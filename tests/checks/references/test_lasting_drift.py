import pytest

from gitops_gen.argocd import argoproj
from tests.support.in_memory import application, assert_says, bare, make, said, scope_of

LOGIN = "authSecret: {name: login}"
CONTAINERS = "podTemplate: {spec: {containers: [{name: postgres}]}}"
DIFF, WITH_WEBHOOKS = "ServerSideDiff=true", "ServerSideDiff=true,IncludeMutationWebhook=true"


def ignoring(fields):
    return f"ignoreDifferences: [{{group: kubedb.com, kind: Postgres, {fields}}}]"


def database(spec):
    return make("kubedb.com/v1/Postgres", "db", f"spec: {{{spec}}}")


@pytest.mark.parametrize(
    ("spec", "compared", "more", "expected"),
    [
        (LOGIN, DIFF, "", "error … Ignore /spec/authSecret/activeFrom"),
        (LOGIN, "", "", None),
        ("version: '17.9'", DIFF, "", None),
        ("authSecret: {name: login, activeFrom: '2026-01-01T00:00:00Z'}", DIFF, "", None),
        (LOGIN, DIFF, ignoring("jsonPointers: [/spec/authSecret]"), None),
        (LOGIN, DIFF, ignoring("jqPathExpressions: [.spec.authSecret.activeFrom]"), None),
        (LOGIN, DIFF, ignoring("jsonPointers: [/spec/replicas]"), "error"),
        (LOGIN, WITH_WEBHOOKS, ignoring("jsonPointers: [/spec/authSecret]"), "error … Ignore /metadata/generation"),
        (LOGIN, WITH_WEBHOOKS, ignoring("jsonPointers: [/spec/authSecret, /metadata/generation]"), None),
        (CONTAINERS, "", "", "warning … ServerSideDiff=true"),
        (CONTAINERS, DIFF, "", None),
    ],
)
def test_what_kubedb_adds_must_be_allowed_for(spec, compared, more, expected):
    shop = application("shop", database(spec), spec=more)
    shop.manifest["metadata"]["annotations"] = {argoproj.COMPARE_OPTIONS: compared}
    assert_says(said(scope_of(shop), "operator-field-drifts"), expected)


def test_the_settings_of_argo_cd_count():
    parameters = make("ConfigMap", "argocd-cmd-params-cm", "data: {controller.diff.server.side: 'true'}")
    rule = "resource.customizations.ignoreDifferences.kubedb.com_Postgres: 'jsonPointers: [/spec/authSecret]'"
    settings = make("ConfigMap", "argocd-cm", f"data: {{{rule}}}")
    both = database(f"{LOGIN}, {CONTAINERS}")
    assert_says(said(scope_of(application("shop", both, parameters)), "operator-field-drifts"), "error")
    assert_says(said(scope_of(application("shop", both, parameters, settings)), "operator-field-drifts"), None)


def test_without_an_application_nothing_compares():
    assert said(scope_of(bare(database(CONTAINERS))), "operator-field-drifts") == []
