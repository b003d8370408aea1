import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.build.builder import Builder
from gitops_gen.checks.scope import Scope
from gitops_gen.kube import yaml
from gitops_gen.model import argo
from tests.support.in_memory import application, assert_says, make, said, scope_of, workload

RULE, RBAC = "argocd-job-too-early", "rbac.authorization.k8s.io/v1"
PRE, POST, PLAIN = {argoproj.HOOK: "PreSync"}, {argoproj.HOOK: "PostSync"}, {}
WIDGETS = "{apiGroups: [x.org], resources: [widgets], verbs: [get]}"
CRDS = "{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [%s]}"
WAITS = make("ConfigMap", "argocd-cm", "data: {resource.customizations.health.argoproj.io_Application: script}")


def crd(when=PLAIN):
    spec = "spec: {group: x.org, names: {kind: Widget, plural: widgets}}"
    return make("apiextensions.k8s.io/v1/CustomResourceDefinition", "widgets.x.org", spec, None, annotations=when)


def job(when=PRE, name="prepare", container="", pod="", spec=""):
    pod = ", ".join(filter(None, (f"serviceAccountName: {name}", pod)))
    return workload(container, pod, spec, name=name, annotations=when)


def rights(rule="", name="prepare", role=PRE, binding=PRE):
    bound = f"roleRef: {{kind: Role, name: {name}}}, subjects: [{{kind: ServiceAccount, name: {name}}}]"
    return [
        make(f"{RBAC}/Role", name, f"rules: [{rule}]", annotations=role),
        make(f"{RBAC}/RoleBinding", name, bound, annotations=binding),
    ]


def installer(when=PRE, verb="create"):
    return [job(when, "install"), *rights(CRDS % verb, "install")]


def script(text):
    return f"command: [sh, -c, '{text}']"


SERVER = workload(pod="serviceAccountName: prepare", kind="apps/v1/Deployment")


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([job(), *rights()], None),
        ([job(), *rights(role=PLAIN)], "error: its account needs Role/vision/prepare … PreSync wave 0"),
        ([job(), *rights(binding=PLAIN)], "error: its account needs RoleBinding/vision/prepare"),
        ([job({"helm.sh/hook": "pre-upgrade"}), *rights(binding=PLAIN)], "error"),
        ([job(), *rights(binding=PRE | argo.wave(1))], "error … comes in PreSync wave 1"),
        ([job(argo.wave(-1)), *rights(binding=PLAIN)], "error … it is in wave -1"),
        ([job(POST), *rights(role=PLAIN, binding=PLAIN)], None),
        ([job({argoproj.HOOK: "PreDelete"}), *rights(binding=PLAIN)], None),
        ([job(pod="automountServiceAccountToken: false"), *rights(binding=PLAIN)], None),
        ([job(), SERVER, *rights(binding=PLAIN)], None),
        ([job(container=script("kubectl get pods")), SERVER, *rights(binding=PLAIN)], "error"),
    ],
)
def test_rights(objects, expected):
    assert_says(said(scope_of(application("web", *objects)), RULE), expected)


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([job(), *rights(WIDGETS), crd()], "error: its role names Widget … CustomResourceDefinition/widgets.x.org"),
        ([job(), *rights(WIDGETS.replace("widgets", "'*'")), crd()], "error"),
        ([job(), *rights(WIDGETS.replace("widgets", "gadgets")), crd()], None),
        ([job(), *rights(WIDGETS), crd(PRE)], None),
        ([job(POST), *rights(WIDGETS), crd()], None),
        ([job(), *rights(WIDGETS), crd(), SERVER], None),
        ([job(), *rights(WIDGETS), crd(), make("x.org/v1/Widget", annotations=PRE)], None),
        ([job(), *rights(WIDGETS), crd(), make("x.org/v1/Widget")], "error"),
        ([job(), *rights(f"{WIDGETS}, {CRDS % 'get'}"), crd()], None),
        ([job(), *rights(WIDGETS), crd(), *installer()], None),
        ([job(), *rights(WIDGETS), crd(), *installer(verb="get")], "error"),
        ([job(), *rights(WIDGETS), crd(), *installer(PRE | argo.wave(1))], "error"),
        ([job(spec="backoffLimit: 0"), *rights(WIDGETS), crd(), *installer()], "error"),
        ([job(PRE | argo.wave(1), spec="backoffLimit: 0"), *rights(WIDGETS), crd(), *installer()], None),
        ([job(container=script("kubectl delete widget/old")), *rights(), crd()], "error: its script names Widget"),
        ([job(container=script("kubectl -n vision get -o name widgets")), *rights(), crd()], "error"),
        ([job(container=script("kubectl get secret widget")), *rights(), crd()], None),
        ([job(container=script("kubectl get pods; echo widgets")), *rights(), crd()], None),
        ([job(container=script("kubectl get crd widgets.x.org && kubectl get widgets")), *rights(), crd()], None),
    ],
)
def test_crds(objects, expected):
    assert_says(said(scope_of(application("web", *objects)), RULE), expected)


@pytest.mark.parametrize(
    ("settings", "wave", "expected"),
    [([WAITS], 1, 'error … its Application "web" is in wave 0'), ([WAITS], 0, None), ([], 1, None)],
)
def test_a_crd_of_a_later_application(settings, wave, expected):
    root = application("root", *settings)
    web = application("web", job(POST), *rights(WIDGETS), parent=root)
    assert_says(said(scope_of(root, web, application("crds", crd(), parent=root, wave=wave)), RULE), expected)


def test_a_charts_install_hook_runs_before_all_else_of_the_chart(repo):
    hook = {"helm.sh/hook": "pre-install"}
    templates = [
        job(hook, container="envFrom: [{secretRef: {name: login}}]"),
        *rights(WIDGETS, role=hook, binding=hook),
        make("ServiceAccount", "prepare"),
        make("Secret", "login"),
    ]
    repo.write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}").write(
        "web/crds/a.yaml", yaml.dump(crd())
    )
    repo.write("web/templates/all.yaml", "---\n".join(map(yaml.dump, templates)))
    repo.write("argocd.yaml", yaml.dump(application("web", spec="source: {repoURL: here, path: web}").manifest))

    lines = "\n".join(said(Scope(Builder(repo.root).paths(["argocd.yaml"]), "1.34"), RULE, "argocd-order"))
    for needed in ("CustomResourceDefinition/widgets.x.org", "ServiceAccount/vision/prepare", "Secret/vision/login"):
        assert f"needs {needed}, which comes in wave 0" in lines
