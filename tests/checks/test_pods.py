import pytest

from gitops_gen.checks import pods
from tests.support.scopes import scope_of

TEMPLATE = "template: {spec: {containers: [{name: a, image: a}]}}"


@pytest.mark.parametrize(
    ("api_version", "kind", "spec", "counts"),
    [
        ("apps/v1", "Deployment", TEMPLATE, [1]),
        ("apps/v1", "DaemonSet", TEMPLATE, [None]),
        ("batch/v1", "Job", f"parallelism: 8, completions: 3, {TEMPLATE}", [3]),
        ("batch/v1", "CronJob", f"jobTemplate: {{spec: {{parallelism: 2, {TEMPLATE}}}}}", [2]),
        (
            "jobset.x-k8s.io/v1alpha2",
            "JobSet",
            f"replicatedJobs: [{{replicas: 2, template: {{spec: {{parallelism: 3, {TEMPLATE}}}}}}}]",
            [6],
        ),
        ("a.io/v1", "PyTorchJob", f"specs: {{Master: {{{TEMPLATE}}}, Worker: {{replicas: 3, {TEMPLATE}}}}}", [1, 3]),
        ("a.io/v1", "Postgres", "podTemplate: {spec: {containers: [{name: postgres}]}}", []),
        ("apps/v1", "Deployment", "template: [nonsense]", []),
    ],
)
def test_counts_the_pods_of_each_template(api_version, kind, spec, counts):
    scope = scope_of(f"{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, spec: {{{spec}}}}}")
    assert [pod.count for pod in pods.of(scope)] == counts


def test_a_missing_request_is_the_containers_own_limit_before_the_ranges_default():
    [pod] = pods.of(
        scope_of("""
apiVersion: v1
kind: LimitRange
metadata: {name: a, namespace: a}
spec: {limits: [{type: Container, max: {cpu: 8, memory: 8Gi}, defaultRequest: {cpu: 1, memory: 1Gi}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: a, namespace: a}
spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 2}}}]}
""")
    )
    expected = {"requests": {"cpu": 2, "memory": "1Gi"}, "limits": {"cpu": 2, "memory": "8Gi"}}
    assert pod.spec["containers"][0]["resources"] == expected
