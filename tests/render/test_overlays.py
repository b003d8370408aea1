"""An overlay states each difference once and by name, so that a change for all environments leaves it alone."""

import re
import subprocess

import pytest

from gitops_gen.clients import tools
from gitops_gen.kube import yaml
from gitops_gen.model.units import TEMPLATE_COPY
from gitops_gen.render import tree
from tests.render.test_overlay_law import comparable, expected

SITE = """
platform: {vault: {address: "https://vault.example.org"}}
environments:
  prod: {cluster: {version: "1.34"}}
  test: {cluster: {version: "1.34"}}
"""
APP = """
image: registry.example.org/a:1
env: {LOG_LEVEL: info, DEBUG: "1", KIND: knowledge-base}
workloads:
  web: {port: 80, env: {THREADS: "4"}, sidecars: {proxy: {image: "registry.example.org/proxy:1"}}}
  migrate: {run: beforeRollout, command: [migrate]}
environments:
  test: {}
  prod: %s
"""
OVERRIDES = [
    "{}",
    "{env: {LOG_LEVEL: 'no', PORT: '8080'}}",
    "{env: {DEBUG: null}}",
    "{workloads: {web: {resources: {requests: {cpu: 2}}, health: /up, sidecars: {proxy: null}}}}",
]


def overlays(repo):
    return {path: text for path, text in tree.render(repo.load()).files.items() if path.startswith("overlays/")}


def test_the_examples_overlay_is_short_and_none_counts_items(example):
    files = tree.render(example.load()).files
    own = {path: text for path, text in files.items() if path.startswith("overlays/prod/portal/")}
    del own["overlays/prod/portal/ingress-portal-web.yaml"]  # a whole object, which the base lacks
    assert sum(text.count(b"\n") for text in own.values()) <= 45
    assert [path for path, text in files.items() if re.search(rb"path: /\S*/\d+\b", text)] == []


def test_a_new_variable_or_secret_changes_no_overlay_of_the_example(example):
    before = overlays(example)
    example.edit("apps/portal/app.yaml", "env:\n", 'env:\n  FIRST: "1"\n  MODEL: bert-base-uncased\n')
    example.edit("apps/portal/app.yaml", "secrets:\n", "secrets:\n  TOKEN: {from: generated}\n")
    assert overlays(example) == before


@pytest.mark.parametrize("override", OVERRIDES)
def test_an_override_builds_and_outlasts_a_new_variable_and_the_first_secret(repo, override):
    before = overlays(repo.site(SITE).app("a", APP % override))
    repo.edit("apps/a/app.yaml", "env: {", "secrets: {KEY: {from: generated}}\nenv: {SQL_LOG_LEVEL: debug, ")
    assert overlays(repo) == before
    repo.run("render")
    assert comparable(repo.built("a").values(), {}) == expected(repo.unit("a"))


@pytest.mark.parametrize("override", ["{env: {DEBUG: '2'}}", "{env: {DEBUG: null}}", "{env: {KIND: knowledge-prod}}"])
def test_an_override_in_a_hook_changes_the_receipt_of_that_environment_alone(repo, override):
    def receipts(text):
        repo.site(SITE).app("a", APP % text)
        return [repo.objects("a", env)["ConfigMap/a.hooks"]["data"] for env in ("prod", "test")]

    before, after = receipts("{}"), receipts(override)
    assert before[0] != after[0]
    assert before[1] == after[1]


def test_a_patch_for_every_kind_does_not_bring_out_the_facts(repo):
    patch = "patches: [{target: {name: '.*'}, patch: [{op: add, path: /metadata/annotations, value: {team: a}}]}]"
    repo.site(SITE).app("a", APP % "{}" + patch).run("render")
    assert repo.built("a").keys() == repo.objects("a").keys()


def test_a_review_copy_builds_into_its_objects_after_the_edits_of_argo_cd(example):
    def filled(text, markers):
        for marker, value in zip(markers, ("17", "1" * 40, "1" * 8), strict=True):
            text = text.replace(marker, value)
        return yaml.load(text)

    example.run("render", "review")
    source = example.argo("portal", "review")["ApplicationSet"]["spec"]["template"]["spec"]["source"]
    options = filled(yaml.dump(source["kustomize"]), ("{{.number}}", "{{.head_sha}}", "{{.head_short_sha}}"))
    path = f"{source['path']}/kustomization.yaml"
    for edit in (["namespace", options["namespace"]], ["image", *options["images"]]):
        command = [tools.require("kustomize"), "edit", "set", *edit]
        subprocess.run(command, cwd=example.root / source["path"], check=True)
    edited = yaml.load(example.read(path))
    example.write(path, yaml.dump(edited | {"patches": edited["patches"] + options["patches"]}).encode())

    unit = example.unit("portal", "review").review.template
    unit.namespace = options["namespace"]
    unit.entries = [each._replace(manifest=filled(yaml.dump(each.manifest), TEMPLATE_COPY)) for each in unit.entries]
    assert comparable(example.built("portal", "review").values(), unit.config_files) == expected(unit)
