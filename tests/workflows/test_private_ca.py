"""A GitLab whose certificate has a private authority."""

import json
import os

import pytest

from gitops_gen.clients import process, tools
from gitops_gen.kube import yaml
from gitops_gen.vault import trust
from gitops_gen.vault.layout import Layout
from gitops_gen.workflows import bootstrap
from tests.support import gitlab as gitlab_server

APP = 'image: registry.example.org/web\ntag: "1.0"\nworkloads: {web: {}}\n'
COPIES = "environments: {prod: {}, review: {mergeRequests: {project: hpc/web}}}"
CA_REF = {"configMapName": "argocd-tls-certs-cm", "key": "git.example.org"}


@pytest.fixture
def gitlab(tmp_path_factory):
    with gitlab_server.serve(tmp_path_factory.mktemp("gitlab"), tls=True) as server:
        yield server


@pytest.fixture
def job(gitlab):
    return gitlab.variables() | {"CI_SERVER_TLS_CA_FILE": str(gitlab.certificate)}


def with_copies(repo, gitlab, platform="argocd: {repoCa: ca.pem}", cluster=""):
    environments = f'environments: {{prod: {{cluster: {{version: "1.34", {cluster}}}}}, review: {{runsOn: prod}}}}'
    repo.write("ca.pem", gitlab.certificate.read_bytes())
    return repo.site(f"platform: {{{platform}}}\n{environments}").app("web", APP + COPIES)


def generator(repo):
    return repo.unit("web", "review").review.generator["pullRequest"]["gitlab"]


def test_the_note_trusts_the_jobs_file_and_no_stranger(repo, gitlab, job):
    repo.write("diff.md", "the diff")
    assert "CI_SERVER_TLS_CA_FILE" in repo.run("gitlab", "note", "diff.md", env=gitlab.variables(), exits=2).stderr
    repo.run("gitlab", "note", "diff.md", env=job)
    assert len(gitlab.notes) == 1


def test_regenerated_files_are_fetched_and_pushed(repo, gitlab, job):
    commit = repo.site().app("web", APP).commit()
    gitlab.host(repo)
    gitlab.git("branch", "change")
    assert "Pushed" in repo.run("gitlab", "regenerate", env=job | {"CI_COMMIT_SHA": commit}).stdout


def test_a_promotion_from_a_laptop_trusts_the_sites_file(repo, gitlab):
    with_copies(repo, gitlab).edit("site.yaml", "https://git.example.org", gitlab.address).run("render")
    repo.commit()
    gitlab.host(repo)
    repo.run("promote", "web", "--to=prod", "--tag=2", "--merge-request", env={"GITLAB_TOKEN": gitlab_server.TOKEN})
    assert len(gitlab.merge_requests) == 1


def test_the_stop_job_trusts_the_jobs_file(repo, gitlab, job):
    with_copies(repo, gitlab).run("render")
    gitlab.merge_requests.append({})
    jobs = yaml.load(repo.read("overlays/review/web/review.gitlab-ci.yml"))
    variables = job | jobs[".review-web"]["variables"] | {"REVIEW_TOKEN": gitlab_server.TOKEN}
    process.run(["sh", "-ec", "\n".join(jobs["review-web-stop"]["script"])], env=variables)
    assert gitlab.merge_requests == [{"remove_labels": "review"}]


def test_the_install_step_lets_git_clone_from_it(repo, gitlab, job, tmp_path):
    repo.run("init")
    repo.commit()
    gitlab.host(repo)
    install = yaml.load(repo.read(".gitlab-ci.yml"))["default"]["before_script"][0]
    # pip starts Git outside the checkout, where the runner's own Git settings do not reach.
    script = f'python3() {{ git ls-remote "$GITOPS_GEN_SOURCE"; }}\n{install}'
    source = {"GITOPS_GEN_SOURCE": repo.git("remote", "get-url", "origin"), "TMPDIR": str(tmp_path)}
    assert b"refs/heads/main" in process.run(["sh", "-ec", script], cwd=tmp_path, env=job | source)


@pytest.mark.parametrize("address", ["https://git.example.org/", "git@git.example.org:"])
def test_the_generator_reads_what_our_argo_cd_is_given(repo, gitlab, address):
    with_copies(repo, gitlab).edit("site.yaml", "https://git.example.org/", address)
    assert generator(repo)["caRef"] == CA_REF
    assert repo.unit("argocd").values["configs"]["tls"]["certificates"] == {CA_REF["key"]: repo.read("ca.pem")}


def test_another_host_keeps_the_public_authorities(repo, gitlab):
    with_copies(repo, gitlab).edit("apps/web/app.yaml", "hpc/web", 'hpc/web, api: "https://gitlab.com"')
    assert "caRef" not in generator(repo)


@pytest.mark.parametrize(
    ("settings", "cluster"),
    [("managed: false", ""), ("project: team", "scope: namespaces"), ("", 'server: "https://k8s.example.org"')],
)
def test_another_argo_cd_must_bring_it(repo, gitlab, settings, cluster):
    with_copies(repo, gitlab, f"argocd: {{repoCa: ca.pem, {settings}}}", cluster).run("render")
    assert generator(repo)["caRef"] == CA_REF
    assert "argocd-tls-certs-cm" in repo.run("show", "review", "--prerequisites").stdout
    assert "caRef" not in repo.run("validate", "review").stdout


def test_bootstrap_adds_it_beside_the_other_hosts(repo, gitlab, api_server):
    with_copies(repo, gitlab, "argocd: {repoCa: ca.pem, managed: false, namespace: private-ca}")
    (step,) = [each for each in bootstrap.steps(repo.load().environments["review"]) if "authority" in each.title]
    kubectl, where = api_server.kubectl, ("configmap", "argocd-tls-certs-cm", "--namespace=private-ca")
    kubectl.run("create", "namespace", "private-ca")
    kubectl.run("create", *where, "--from-literal=other.example.org=theirs")
    path = f"{tools.require('kubectl').parent}:{os.environ['PATH']}"
    process.run(["sh", "-ec", step.commands[0]], cwd=repo.root, env={"KUBECONFIG": kubectl.kubeconfig, "PATH": path})
    data = json.loads(kubectl.run("get", *where, "--output=json"))["data"]
    assert data == {"other.example.org": "theirs", "git.example.org": repo.read("ca.pem")}


def test_the_runner_and_vault_need_not_be_told_again(repo, gitlab):
    vault = 'vault: {address: "https://vault.example.org", gitlab: {}}'
    with_copies(repo, gitlab, f"argocd: {{repoCa: ca.pem}}, gitlab-runner: {{}}, {vault}")
    assert list(repo.objects("gitlab-runner")["Secret/gitlab-runner-ca"]["data"]) == ["git.example.org.crt"]
    settings = trust.gitlab_auth_config(Layout.of(repo.load().environments["prod"]))
    assert settings["oidc_discovery_ca_pem"] == repo.read("ca.pem")
