import pytest

from gitops_gen.changes import fields
from gitops_gen.kube import yaml


def paths(before, after):
    return [fields.text(delta.path) for delta in fields.between(yaml.load(before), yaml.load(after))]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("env: [{name: a, value: b}, {name: c}]", "env: [{name: c}, {name: a, value: b}]"),
        ("ports: [{port: 53}, {port: 53, protocol: UDP}]", "ports: [{port: 53, protocol: UDP}, {port: 53}]"),
        ("rules: [{verbs: [get, list]}, {verbs: [watch]}]", "rules: [{verbs: [watch]}, {verbs: [list, get]}]"),
        ("requests: {cpu: 1, memory: 1Gi}", "requests: {cpu: 1000m, memory: 1024Mi}"),
        ("metadata: {annotations: {}, labels: null}", "metadata: {}"),
        ("args: []", "{}"),
    ],
)
def test_another_spelling_is_no_change(before, after):
    assert paths(before, after) == []


@pytest.mark.parametrize(
    ("before", "after", "path"),
    [
        ("args: [a, b]", "args: [b, a]", "args"),
        ("initContainers: [{name: a}, {name: b}]", "initContainers: [{name: b}, {name: a}]", "initContainers"),
        ("env: [{name: a}, {name: b, value: $(a)}]", "env: [{name: b, value: $(a)}, {name: a}]", "env"),
        ("env: [{name: a, value: 1Gi}]", "env: [{name: a, value: 1024Mi}]", "env[a].value"),
        ("env: [{name: b}]", "env: [{name: a}, {name: b}]", "env[a]"),
        ("a: 1", "a: true", "a"),
        ("a: 1", "a: '1'", "a"),
        ("a: {b: 1}", "a: [b]", "a"),
        ("{}", "namespaceSelector: {}", "namespaceSelector"),
        ("{}", "labels: {a.io/b: c}", 'labels["a.io/b"]'),
    ],
)
def test_a_change_is_named_by_its_path(before, after, path):
    assert paths(before, after) == [path]
