"""A team with given namespaces, on somebody else's OpenShift and Argo CD."""

import re

import pytest

from gitops_gen.kube import objects, yaml
from tests.support.repository import Repository


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    repo = Repository(tmp_path_factory.mktemp("team"))
    repo.run("init", "--preset", "apps-only", "--name", "web-team")
    return repo


def generated(repo):
    return [file for folder in ("argocd", "base", "overlays") for file in (repo.root / folder).rglob("*.yaml")]


@pytest.mark.parametrize("env", ["prod", "staging", "review"])
def test_every_object_is_in_the_namespace_that_was_given(team, env):
    namespaces = {objects.identity(manifest).namespace for manifest in team.built("portal", env).values()}
    assert namespaces == {f"portal-{env}" + ("-0" if env == "review" else "")}


def test_no_file_has_a_fixed_user_or_a_namespace_or_a_chart(team):
    unwanted = re.compile(r"runAsUser|runAsGroup|fsGroup|kind: (Namespace|AppProject)$|chart:", re.MULTILINE)
    assert [file for file in generated(team) if unwanted.search(file.read_text())] == []


def test_applications_use_the_project_that_was_given(team):
    made = [each for file in team.root.glob("argocd/*/*.yaml") for each in yaml.load_all(file.read_bytes())]
    assert {each["spec"].get("template", each)["spec"]["project"] for each in made} == {"web-team"}
    assert "the AppProject web-team" in str(team.load().environments["prod"].prerequisites)


def test_requests_reach_the_app_through_nginx(team):
    built = team.built("portal")
    backend = built["Ingress/portal-web"]["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]
    ports = {port["name"]: port["port"] for port in built[f"Service/{backend['name']}"]["spec"]["ports"]}
    assert f"listen {ports[backend['port']['name']]};" in team.read("apps/portal/config/nginx.conf")


def test_the_search_server_gets_no_secret_of_the_portal(team):
    built = team.built("portal")
    assert "secret" not in str(built["StatefulSet/portal-search"]).lower()
    assert "secretKeyRef" in str(built["Deployment/portal-web"])
    assert "portal-search" not in str([each for each in built.values() if each["kind"] == "VaultStaticSecret"])


def test_the_pipelines_strict_validation_passes(team, upstream):
    team.run("validate", "--strict", "--crds", upstream.folder)
