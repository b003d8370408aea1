"""What the messages say. Whether the verdicts are right is the business of tests/differential."""

import pytest

from gitops_gen.checks.server import argo
from gitops_gen.checks.server.late_refusals import duplicates
from gitops_gen.checks.server.refusals import refusals
from gitops_gen.kube import objects, schemas, yaml
from gitops_gen.model.findings import Unchecked
from tests.differential.comparison import SEEDS, read
from tests.support.scopes import build_of, scope_of

CRDS = [each for each in read(SEEDS) if each["kind"] == "CustomResourceDefinition"]


def manifest(api_version, kind, body=""):
    return yaml.load(f"{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, {body}}}")


def judge(*manifests, **others):
    return list(refusals(scope_of(manifests, extra_crds=CRDS, **others)))


def pod(container):
    return manifest("v1", "Pod", f"spec: {{containers: [{{name: a, image: a, {container}}}]}}")


@pytest.mark.parametrize(
    ("container", "field", "words"),
    [
        ("imagePullPolicy: always", ("imagePullPolicy",), 'cannot be "always". Did you mean "Always"?'),
        ("comand: [a]", ("comand",), 'is not a known field. Did you mean "command"?'),
        ("env: [{name: A, value: 1}]", ("env", 0, "value"), "must be text, but is a number. Put it in quotes."),
        ("resources: {limits: {memory: 1GB}}", ("resources", "limits", "memory"), "must be a quantity"),
        ("resources: {limits: {gpu: 1}}", ("resources", "limits", "gpu"), "nvidia.com/gpu"),
        ("resources: {requests: {a.io/gpu: 1}}", ("resources", "requests", "a.io/gpu"), "must equal its limit"),
        ("livenessProbe: {tcpSocket: {port: '80'}}", ("livenessProbe", "tcpSocket", "port"), "Remove the quotes."),
        ("volumeMounts: [{name: b, mountPath: /b}]", ("volumeMounts", 0, "name"), "no such volume"),
    ],
)
def test_names_the_field_and_the_remedy(container, field, words):
    [finding] = judge(pod(container))
    assert finding.field == ("spec", "containers", 0, *field)
    assert words in finding.message


@pytest.mark.parametrize(
    ("api_version", "kind", "words"),
    [
        ("extensions/v1beta1", "Ingress", 'removed in Kubernetes 1.22. Did you mean "networking.k8s.io/v1"?'),
        ("batch/v1beta1", "CronJob", 'removed in Kubernetes 1.25. Did you mean "batch/v1"?'),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", 'Did you mean "autoscaling/v2"?'),
        ("policy/v1beta1", "PodSecurityPolicy", "1.25 removed"),
        ("v1", "Deployment", 'Did you mean "apps/v1"?'),
        ("app/v1", "Deployment", 'Did you mean "apps/v1"?'),
        ("apps/v1", "Deploymnet", 'Did you mean "Deployment"?'),
        ("v1", "configmap", 'Did you mean "ConfigMap"?'),
        ("rbac.k8s.io/v1", "Role", 'Did you mean "rbac.authorization.k8s.io/v1"?'),
        ("networking.k8s.oi/v1", "Ingress", 'Did you mean "networking.k8s.io/v1"?'),
        ("argoproj.io/v1", "Application", 'Did you mean "argoproj.io/v1alpha1"?'),
        ("argoproj.io/v1alpha1", "Aplication", 'Did you mean "Application"?'),
        ("exampel.com/v1", "Widget", 'Did you mean "example.com/v1"?'),
        ("null", "Pod", "apiVersion is required"),
    ],
)
def test_a_mistyped_or_removed_kind_is_an_error(api_version, kind, words):
    [finding] = judge(manifest(api_version, kind))
    assert (finding.rule, finding.severity) == ("unknown-kind", "error")
    assert words in finding.message


@pytest.mark.parametrize(
    ("api_version", "kind"),
    [
        ("argoproj.io/v1alpha1", "Rollout"),
        ("serving.knative.dev/v1", "Service"),
        ("app.k8s.io/v1beta1", "Application"),
        ("gateway.networking.k8s.io/v1", "Gateway"),
        ("config.openshift.io/v1", "Ingress"),
    ],
)
def test_a_kind_without_a_crd_is_unchecked(api_version, kind):
    [result] = judge(manifest(api_version, kind))
    assert isinstance(result, Unchecked)


@pytest.mark.parametrize(
    ("spec", "field", "words"),
    [
        ("mode: Private, most: 1", ("least",), "least must not exceed most"),
        ("mode: Shared, most: 5", (), "Shared needs one"),
        ("mode: Private, mots: 5", ("mots",), 'Did you mean "most"?'),
        ("mode: Private, most: 5, ports: [{port: 1}, {port: 1, protocol: TCP}]", ("ports", 1), "port and protocol"),
        ("mode: Private, most: 5, namespace: hunter_2", ("namespace",), "must match ^[a-z]"),
    ],
)
def test_judges_a_custom_resource_after_its_defaults(spec, field, words):
    [finding] = judge(manifest("example.com/v1", "Widget", f"spec: {{{spec}}}"))
    assert finding.field == ("spec", *field)
    assert words in finding.message


@pytest.mark.parametrize(
    "schema",
    [
        "{type: string, x-kubernetes-validations: [{rule: isSemver(self)}]}",
        "{type: string, pattern: '(?=a)'}",
        "{type: string, maxLength: many}",
    ],
)
def test_what_cannot_be_run_of_a_crd_is_unchecked(schema):
    version = f"{{name: v1, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {schema}}}}}}}}}"
    spec = f"spec: {{group: a.io, names: {{kind: A}}, versions: [{version}]}}"
    crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", spec)
    [result] = judge(manifest("a.io/v1", "A", "spec: text"), surroundings=[build_of([crd])])
    assert isinstance(result, Unchecked)


@pytest.mark.parametrize(
    "body",
    [
        "data: {password: hunter2}",
        "data: hunter2",
        "stringData: {password: [hunter2]}",
        "stringData: {password=hunter2: null}",
        "data: {password=hunter2: a}",
        "type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: hunter2}",
    ],
)
def test_never_quotes_a_secret(body):
    [finding] = judge(manifest("v1", "Secret", body))
    assert "hunter2" not in repr(finding)


@pytest.mark.parametrize("version", ["1.20", "1.99", "next"])
def test_says_when_it_has_no_schemas_for_a_version(version):
    unchecked, finding = judge(pod("imagePullPolicy: always"), version=version)
    assert version in unchecked.object
    assert finding.severity == "warning"


@pytest.mark.parametrize("version", [version for version in schemas.files() if version >= "1.32"])
def test_accepts_the_seeds_on_other_versions(version):
    seeds = [each for each in read(SEEDS) if version >= "1.34" or each["kind"] != "ResourceClaimTemplate"]
    assert judge(*seeds, version=version) == []


def test_server_side_apply_makes_a_duplicate_an_error(api_server):
    twice = pod("env: [{name: A}, {name: A}]")
    twice = objects.make("v1", "PodTemplate", "a", "default", template={"spec": twice["spec"]})
    scope = scope_of([twice])
    assert [each.severity for each in duplicates(scope)] == ["warning"]
    scope.build.applications[0].manifest = {"spec": {"syncPolicy": {"syncOptions": ["ServerSideApply=true"]}}}
    assert [each.severity for each in duplicates(scope)] == ["error"]
    with pytest.raises(Exception, match="duplicate entries"):
        api_server.kubectl.apply([twice], dry_run=True)


@pytest.mark.parametrize("ours", argo.crds(), ids=lambda crd: crd["spec"]["names"]["kind"])
def test_the_outline_of_argo_cd_agrees_with_its_crds(upstream, ours):
    def agree(outline, real, path):
        assert outline.get("type") in (None, real.get("type")), path
        if "properties" in outline:
            assert outline["properties"].keys() == real["properties"].keys(), path
            assert set(outline["required"]) == set(real.get("required", ())), path
            for name, each in outline["properties"].items():
                agree(each, real["properties"][name], (*path, name))
        elif "items" in outline:
            agree(outline["items"], real["items"], path)

    real = upstream.crds[f"{ours['spec']['names']['kind'].lower()}s.argoproj.io"]
    spec = ("spec", "versions", 0, "schema", "openAPIV3Schema", "properties", "spec")
    agree(objects.dig(ours, *spec), objects.dig(real, *spec), ())


def test_like_the_server_it_lets_a_custom_int32_overflow():
    [finding] = judge(manifest("example.com/v1", "Widget", f"spec: {{mode: Private, most: 5, least: {2**31}}}"))
    assert "least must not exceed most" in finding.message
