"""Every rule has a failing and a passing example in `examples/<rule id>/`.

An example is `failing.yaml` or a folder `failing/`, judged as a path on its own. Its first line (in a folder, that of
its first file) can place it instead: `# environment: prod, namespace: vision` judges it in the example site, and
`# version: 1.30` picks a Kubernetes. A folder with a site.yaml is rendered and judged as a site; if it has a site.lock
it is judged as it is, and a `crds` folder is given as `--crds`. The rule must fire on the failing example and not on
the passing one.
"""

import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from gitops_gen.build.builder import DEFAULT_VERSION, Builder
from gitops_gen.checks import rules, running
from gitops_gen.checks.scope import Scope
from gitops_gen.workflows import lint, validate
from gitops_gen.workflows.judging import subjects
from tests.support.repository import Repository

EXAMPLES = Path(__file__).parent / "examples"
RULES = {rule.id: (rule, check) for check, its_rules in rules.registered() for rule in its_rules}


@pytest.fixture(scope="module")
def example_scope(tmp_path_factory):
    @cache
    def scope(environment):
        repository = Repository.example(tmp_path_factory.mktemp("example"))
        repository.run("render")
        return next(subjects.of_site(repository.load(), subjects.CheckOptions((environment,)), [])).scope

    return scope


def fired(rule_id, outcome, example_scope, folder, monkeypatch):
    rule = RULES[rule_id][0]
    example = next((EXAMPLES / rule_id).glob(f"{outcome}*"), None)
    assert example, f"add {EXAMPLES / rule_id / outcome}.yaml"
    shutil.copytree(example, folder, dirs_exist_ok=True) if example.is_dir() else shutil.copy(example, folder)
    path = "." if example.is_dir() else example.name
    monkeypatch.chdir(folder)
    workflow = lint.lint if rule.command == "lint" else validate.validate
    if (folder / "site.yaml").exists():
        if not (folder / "site.lock").exists():
            Repository(folder).run("render")
        results = workflow(subjects.CheckOptions(crds=tuple(map(str, folder.glob("crds")))))
    elif rule.command == "lint" or (folder / ".gitops-gen.yaml").exists():
        results = workflow(subjects.CheckOptions(paths=(path,)))
    else:
        found = [
            each
            for check, its_rules in rules.registered()
            if rule in its_rules
            for each in check(scope_of(folder, path, example_scope))
        ]
        assert rule_id in ("build-failed", "duplicate-key") or not Builder(folder).paths([path]).faults.fails()
        return [each for each in found if getattr(each, "rule", None) == rule_id]
    assert not [each for each in results.unchecked if running.CRASHED in each.reason]
    return [each for each in results.findings if each.rule == rule_id]


def scope_of(folder, path, example_scope):
    first_line = min(file for file in folder.rglob("*") if file.is_file()).read_text().partition("\n")[0]
    place = dict(re.findall(r"(environment|namespace|version): ([\w.-]+)", first_line if "#" in first_line else ""))
    version = place.get("version", DEFAULT_VERSION)
    if "environment" not in place:
        return Scope(
            Builder(folder).paths([path], version, namespace=place.get("namespace", "")), version, fragment=True
        )
    whole = example_scope(place["environment"])
    build = Builder(folder).paths([path], version, namespace=place.get("namespace", "default"))
    return replace(whole, build=build, surroundings=[*whole.surroundings, whole.build])


@pytest.mark.parametrize("rule_id", sorted(RULES))
def test_fires_on_its_failing_example(rule_id, example_scope, tmp_path, monkeypatch):
    assert fired(rule_id, "failing", example_scope, tmp_path, monkeypatch)


@pytest.mark.parametrize("rule_id", sorted(RULES))
def test_is_silent_on_its_passing_example(rule_id, example_scope, tmp_path, monkeypatch):
    assert fired(rule_id, "passing", example_scope, tmp_path, monkeypatch) == []


def test_every_example_belongs_to_a_rule():
    assert {folder.name for folder in EXAMPLES.iterdir()} <= RULES.keys()
