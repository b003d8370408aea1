import pytest

from tests.support.in_memory import assert_says, bare, make, said, scope_of, workload

RULE = "container-cannot-start"


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        ("nginx", None),
        (f"Registry.example.org:5000/a_b/c--d:V1.0@sha256:{'a' * 64}", None),
        ("[::1]:5000/web", None),
        ("example.org/Web:1", "error"),
        ("https://example.org/web:1", "error"),
        ("web:", "error"),
        ("web:1.0+build", "error"),
        ("web@sha256:abc", "error"),
        ("example.org/PROJECT/web", "warning"),
        ("${image}", "warning"),
    ],
)
def test_image_names(image, expected):
    pod = make("Pod", body=f"spec: {{containers: [{{name: a, image: '{image}'}}]}}")
    assert_says(said(scope_of(bare(pod), fragment=True), RULE), expected)


@pytest.mark.parametrize(
    ("container", "pod", "expected"),
    [
        ("resources: {limits: {memory: 512m}, requests: {memory: 512m}}", "", "error … 512m"),
        ("resources: {limits: {memory: 512}}", "", "error"),
        ("resources: {requests: {memory: 512m}}", "", "warning"),
        ("resources: {limits: {memory: 512M}, requests: {memory: 1}}", "", None),
        ("securityContext: {runAsUser: 0}", "securityContext: {runAsNonRoot: true}", "error … runAsUser"),
        ("securityContext: {runAsUser: 0, runAsNonRoot: false}", "securityContext: {runAsNonRoot: true}", None),
    ],
)
def test_memory_and_user(container, pod, expected):
    assert_says(said(scope_of(bare(workload(container, pod))), RULE), expected)
