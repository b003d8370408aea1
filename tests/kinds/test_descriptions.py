"""Our own descriptions, as data: each test covers every future file too."""

import json
from pathlib import Path

import jsonschema_rs
import pytest

from gitops_gen import components
from gitops_gen.kinds import groups, health
from gitops_gen.kinds.catalogue import BUILT_IN
from gitops_gen.kube import yaml
from tests.support.repository import PROJECT

FILES = sorted(Path(groups.__path__[0]).glob("*.yaml"))


def test_each_file_fits_the_published_schema_and_is_named_for_its_group():
    schema = jsonschema_rs.validator_for(json.loads((PROJECT / "docs/schema/kinds.json").read_text()))
    for file in FILES:
        written = yaml.load(file.read_bytes())
        assert [error.message for error in schema.iter_errors(written)] == [], file.name
        assert file.stem == (written["group"] or "core")
    assert not schema.is_valid({"group": "a.io", "kinds": {"A": {"holdData": True}}})


def test_the_command_prints_the_published_schema(repo):
    published = json.loads((PROJECT / "docs/schema/kinds.json").read_text())
    assert json.loads(repo.run("schema", "kinds").stdout) == published


def test_each_module_of_logic_has_a_description_beside_it():
    modules = {file.stem for file in Path(groups.__path__[0]).glob("*.py")} - {"__init__"}
    assert modules <= {file.stem.replace(".", "_").replace("-", "_") for file in FILES}


def test_each_health_check_comes_with_a_component():
    named = {group for component in components.platform().values() for group in component.health_groups}
    assert named == {key.partition("_")[0] for key in health.scripts(BUILT_IN)}


@pytest.mark.parametrize("group", [group for group in BUILT_IN.groups if BUILT_IN.crd_sources(group).fetch_chart])
def test_crds_are_fetched_from_the_chart_of_a_component(group):
    charts = {component.chart.name for component in components.platform().values() if component.chart}
    assert BUILT_IN.crd_sources(group).fetch_chart.name in charts
