import base64

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.rehearsal.certificates import Authority
from gitops_gen.workflows.live import clone
from tests.support.repository import Repository

STAND_IN, OURS = Authority("stand-in").certificate, Authority("ours").certificate
REPO = "https://git.example.org/hpc/site.git"
APP = 'image: registry.example.org/web\ntag: "1.0"\nworkloads: {web: {}}\n'


@pytest.fixture
def copied(tmp_path):
    def copy(site):
        site.run("render")
        return Repository(clone.copy(site.load().environment("prod"), tmp_path / "clone", STAND_IN))

    return copy


def application(site):
    return site.argo("web")["Application"]["spec"]


@pytest.mark.parametrize(
    "address",
    [
        "git@git.example.org:hpc/site.git",
        "ssh://git@git.example.org:2222/hpc/site.git",
        "ssh://git.example.org/hpc/site.git",
    ],
)
def test_a_repository_behind_ssh_is_read_over_https(repo, copied, address):
    copy = copied(repo.site().edit("site.yaml", REPO, address).app("web", APP))
    assert application(copy)["source"]["repoURL"] == copy.load().header.repo == REPO
    assert address in repo.read("site.yaml")


def test_an_ip_address_becomes_a_name_but_not_in_a_cidr_or_a_longer_address(repo, copied):
    others = "cidr: 192.0.2.1/32\nlonger: 192.0.2.10\noid: 1.192.0.2.1\n"
    repo.site().edit("site.yaml", "git.example.org", "192.0.2.1").app("web", APP).write("notes.txt", others)
    copy = copied(repo)
    assert application(copy)["source"]["repoURL"] == "https://192-0-2-1.rehearsal.invalid/hpc/site.git"
    assert copy.read("notes.txt") == others


def test_a_pinned_commit_and_another_cluster_become_what_is_at_hand(repo, copied):
    cluster = '{version: "1.34", server: "https://api.example.org:6443"}'
    spec = application(
        copied(repo.site(f"environments: {{prod: {{revision: {'a' * 40}, cluster: {cluster}}}}}").app("web", APP))
    )
    assert (spec["source"]["targetRevision"], spec["destination"]["server"]) == ("HEAD", argoproj.IN_CLUSTER)


def test_a_private_authority_is_replaced_in_the_input_and_in_the_output(repo, copied):
    vault = "vault: {address: 'https://vault.example.org', ca: ca.pem}"
    repo.write("ca.pem", OURS).site(f"platform: {{argocd: {{repoCa: ca.pem}}, {vault}}}")
    copy = copied(repo.app("web", APP + "secrets: {TOKEN: {from: provided}}"))
    assert clone.private_hosts(copy.load().environment("prod")) == {"git.example.org", "vault.example.org"}
    texts = "".join(each.read_text() for each in copy.root.rglob("*") if each.is_file()).encode()
    for form in (lambda pem: pem.splitlines()[3], base64.b64encode):
        assert form(STAND_IN) in texts
        assert form(OURS) not in texts


def test_certificates_stay_where_the_site_names_no_authority(repo, copied):
    assert copied(repo.site().write("ca.pem", OURS)).read("ca.pem").encode() == OURS


def test_the_copy_holds_what_git_add_would(repo, copied):
    repo.site().write(".gitignore", "*.key\n").write("deleted", "").commit()
    repo.write("secret.key", "").write("untracked", "")
    (repo.root / "deleted").unlink()
    (repo.root / "link").symlink_to("untracked")
    root = copied(repo).root
    assert [name for name in ("secret.key", "deleted", ".git", "untracked") if (root / name).exists()] == ["untracked"]
    assert (root / "link").is_symlink()


@pytest.mark.parametrize("is_in_git", [True, False])
def test_a_site_in_a_subfolder_is_where_its_applications_look(repo, copied, tmp_path, is_in_git):
    site = Repository(repo.root / "deploy").site("folder: deploy").app("web", APP)
    repo.write("beside", "")
    if is_in_git:
        repo.commit()
    copy = copied(site)
    assert (tmp_path / "clone" / application(copy)["source"]["path"] / "kustomization.yaml").is_file()
    assert (tmp_path / "clone/beside").exists() == is_in_git


def test_a_site_that_the_repository_around_it_ignores_stands_alone(repo, copied, tmp_path):
    repo.write(".gitignore", "scratch/\n").commit()
    copy = copied(Repository(repo.root / "scratch").site())
    assert (copy.root, copy.load().header.repo) == (tmp_path / "clone", REPO)
