import pytest

from gitops_gen.checks.policies.admission import denials
from gitops_gen.kube import objects, yaml
from gitops_gen.model.findings import Unchecked
from tests.support.scopes import scope_of

OBJECTS = """
apiVersion: v1
kind: Namespace
metadata: {name: vision, labels: {team: vision}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: most, namespace: vision, labels: {use: params}}
data: {replicas: "0"}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: vision}
stringData: {password: hunter2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: vision, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
"""
PARAMS = "paramKind: {apiVersion: v1, kind: ConfigMap}"
AT_MOST = "object.spec.replicas <= int(params.data.replicas)"


def rule(resource, more=""):
    return f"{{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['{resource}'], {more}}}"


def matching(*rules):
    return f"matchConstraints: {{resourceRules: [{', '.join(rules)}]}}"


def judge(expression, policy="", binding="", manifests=OBJECTS):
    group = "admissionregistration.k8s.io/v1"
    policy = {"validations": [{"expression": expression}]} | yaml.load(f"{{{matching(rule('deployments'))}, {policy}}}")
    binding = yaml.load(f"{{policyName: test, validationActions: [Deny], {binding}}}")
    both = [
        objects.make(group, "ValidatingAdmissionPolicy", "test", spec=policy),
        objects.make(group, "ValidatingAdmissionPolicyBinding", "test", spec=binding),
    ]
    return list(denials(scope_of([*yaml.load_all(manifests), *both])))


@pytest.mark.parametrize(
    ("expression", "policy", "binding", "expected"),
    [
        ("object.spec.replicas == 1 && object.spec.strategy.type == 'RollingUpdate'", "", "", None),
        ("namespaceObject.metadata.labels.team == request.namespace && oldObject == null", "", "", None),
        ("false", "", "", "error"),
        ("false", "", "validationActions: [Warn]", "warning"),
        ("object.spec.paused == true", "", "", "error"),
        ("object.spec.paused == true", "failurePolicy: Ignore", "", None),
        ("false", matching(rule("pods")), "", "error"),
        ("false", matching(rule("deployments/scale")), "", None),
        ("false", matching(rule("deployments", "resourceNames: [other]")), "", None),
        ("false", matching(rule("deployments", "scope: Cluster")), "", None),
        ("false", matching(rule("deployments", "operations: [DELETE]")), "", None),
        ("false", matching(rule("deployments", "operations: [UPDATE]")), "", "unchecked"),
        ("false", "", f"matchResources: {{excludeResourceRules: [{rule('*')}]}}", None),
        ("false", "", "matchResources: {objectSelector: {matchLabels: {app: other}}}", None),
        ("false", "", "matchResources: {namespaceSelector: {matchLabels: {team: speech}}}", None),
        (
            "false",
            "",
            "matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: vision}}}",
            "error",
        ),
        ("false", "matchConditions: [{name: a, expression: object.no == 1}, {name: b, expression: 'false'}]", "", None),
        ("true", "matchConditions: [{name: a, expression: object.no == 1}]", "", "error"),
        (
            "variables.b == 2",
            "variables: [{name: a, expression: '1'}, {name: b, expression: variables.a + 1}]",
            "",
            None,
        ),
        ("true || variables.a", "variables: [{name: a, expression: object.no}]", "", None),
        ("'variables.a'.size() == 11", "", "", None),
        (AT_MOST, PARAMS, "paramRef: {name: most, parameterNotFoundAction: Deny}", "error"),
        (AT_MOST, PARAMS, "paramRef: {selector: {matchLabels: {use: params}}, parameterNotFoundAction: Deny}", "error"),
        (AT_MOST, PARAMS, "paramRef: {name: other, parameterNotFoundAction: Allow}", "unchecked"),
        ("request.userInfo.username == 'admin'", "", "", "unchecked"),
        ("authorizer.path('/').check('get').allowed()", "", "", "unchecked"),
        ("semver('1.0.0').major() == 1", "failurePolicy: Ignore", "", "unchecked"),
        ("object.spec.replicas <", "", "", "unchecked"),
    ],
)
def test_gives_the_servers_verdict(expression, policy, binding, expected):
    results = judge(expression, policy, binding)
    assert ["unchecked" if isinstance(each, Unchecked) else each.severity for each in results] == [expected][
        : bool(expected)
    ]


def test_does_not_guess_the_labels_of_an_unknown_namespace():
    binding = "matchResources: {namespaceSelector: {matchLabels: {team: speech}}}"
    [result] = judge("false", binding=binding, manifests=OBJECTS.partition("---")[2])
    assert "labels of its namespace are not known" in result.reason


def test_points_to_the_field_that_the_expression_reads():
    [finding] = judge("object.spec.selector.matchLabels.app == 'other'")
    assert finding.field == ("spec", "selector", "matchLabels", "app")


@pytest.mark.parametrize(("resource", "words"), [("configmaps", "computed"), ("secrets", "fixed")])
def test_computes_no_message_from_a_secret(resource, words):
    validations = "validations: [{expression: 'false', message: fixed, messageExpression: \"'computed'\"}]"
    [finding] = judge("", f"{matching(rule(resource))}, {validations}")
    assert words in finding.message
