import json

import jsonschema_rs
import pytest

from gitops_gen.kube import yaml


@pytest.fixture
def errors(example):
    def judge(file, path):
        schema = json.loads(example.run("schema", file).stdout)
        return [
            error.message for error in jsonschema_rs.validator_for(schema).iter_errors(yaml.load(example.read(path)))
        ]

    return judge


def test_the_example_fits_the_schemas(errors):
    assert errors("site", "site.yaml") == errors("app", "apps/portal/app.yaml") == []


@pytest.mark.parametrize(
    ("file", "path", "old", "new"),
    [
        ("site", "site.yaml", "className", "klassName"),
        ("site", "site.yaml", "count: 2", "count: two"),
        ("site", "site.yaml", "name: taurus", ""),
        ("app", "apps/portal/app.yaml", "replicas: 4", "replcas: 4"),
        ("app", "apps/portal/app.yaml", "run: beforeRollout", "run: never"),
    ],
)
def test_an_editor_would_flag_a_mistake(example, errors, file, path, old, new):
    example.edit(path, old, new)
    assert errors(file, path)
