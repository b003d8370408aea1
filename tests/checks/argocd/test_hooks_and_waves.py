import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.model import argo
from tests.support.in_memory import application, assert_says, make, said, scope_of, site, workload

LATER = argo.wave(1)
WEB = workload(kind="apps/v1/Deployment", annotations=LATER)
RULES = ("argocd-only-hooks", "argocd-hidden-hook-failure", "argocd-endless-hook", "argocd-blocking-waves")


def settings(script):
    return make("ConfigMap", "argocd-cm", f"data: {{resource.customizations.health.argoproj.io_Application: {script}}}")


def hook(phase="Sync", spec=""):
    return workload(spec=spec, annotations={argoproj.HOOK: phase})


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("autoscaling/v2/HorizontalPodAutoscaler", "scaleTargetRef: {kind: Deployment, name: web}"),
        ("keda.sh/v1alpha1/ScaledObject", "scaleTargetRef: {name: web}"),
        ("gateway.networking.k8s.io/v1/HTTPRoute", "rules: [{backendRefs: [{name: web}]}]"),
        ("apiregistration.k8s.io/v1/APIService", "service: {name: web, namespace: vision}"),
    ],
)
@pytest.mark.parametrize(("wave", "expected"), [(0, "error: it is in wave 0 … wave 1"), (1, None)])
def test_what_waits_for_a_workload_comes_no_earlier(kind, spec, wave, expected):
    follower = make(kind, body=f"spec: {{{spec}}}", annotations=argo.wave(wave))
    scope = scope_of(application("web", follower, WEB, make("Service", annotations=LATER)))
    assert_says(said(scope, "argocd-order"), expected)


def test_an_ingress_gets_its_address_without_its_backend():
    ingress = make("networking.k8s.io/v1/Ingress", body="spec: {defaultBackend: {service: {name: web}}}")
    assert said(scope_of(application("web", ingress, make("Service", annotations=LATER))), "argocd-order") == []


@pytest.mark.parametrize(("script", "expected"), [("health", "warning … next wave"), ("operationState", None)])
def test_a_post_sync_failure_matters_to_a_parent_that_cannot_see_it(script, expected):
    root = application("root", settings(script))
    web = application("web", hook("PostSync"), WEB, parent=root)
    assert_says(said(scope_of(root, web), "argocd-hidden-hook-failure"), expected)


def test_hooks_alone_are_fine_where_a_person_syncs():
    assert said(scope_of(application("web", hook(), spec="syncPolicy: {}")), "argocd-only-hooks") == []


@pytest.mark.parametrize(("limit", "expected"), [(2, None), (10, "for 110 minutes"), (-1, "for ever")])
def test_the_retries_of_a_review_copy_keep_its_image(limit, expected):
    spec = f"source: {{kustomize: {{images: ['web:abc']}}}}, syncPolicy: {{retry: {{limit: {limit}, refresh: true}}}}"
    copy = application("web", hook(spec="activeDeadlineSeconds: 600"), spec=spec, sample=True)
    assert_says(said(scope_of(copy), "argocd-endless-hook"), expected)


def test_waves_block_nothing_without_a_health_check():
    root = application("root")
    children = [application(name, parent=root, wave=wave) for wave, name in enumerate(("gpu", "web"))]
    assert said(scope_of(root, *children), "argocd-blocking-waves") == []


def test_the_example_has_none_of_these_faults():
    assert said(site(), *RULES) == []
