import errno
import os
import shutil
import subprocess
import sys

import pytest

from gitops_gen.model import files

SITE = """
environments:
  prod: {cluster: {version: "1.34"}}
  test: {cluster: {version: "1.34"}}
"""
APP = """
image: a
files: {/etc/a: a.conf}
workloads: {web: {replicas: 1}}
environments: {prod: {tag: v1}, test: {tag: v2}}
"""
GENERATED = "base/a/deployment-a-web.yaml"


@pytest.fixture
def site(repo):
    repo.site(SITE).app("a", APP).write("apps/a/a.conf", b"one\r\n").run("render")
    return repo


def snapshot(repository):
    paths = (path.relative_to(repository.root) for path in repository.root.rglob("*") if path.is_file())
    return {path: (repository.root / path).read_bytes() for path in paths if not path.parts[0].startswith(".git")}


def test_check_names_what_is_stale_and_writes_nothing(site):
    before = snapshot(site.edit("apps/a/app.yaml", "v1", "v3"))
    assert "stale: overlays/prod/a/kustomization.yaml" in site.run("render", "--check", exits=1).output
    site.run("render", "test", "--check")
    assert snapshot(site) == before


def test_one_environment_leaves_the_others_alone(site):
    site.edit("apps/a/app.yaml", "v1", "v3").edit("apps/a/app.yaml", "v2", "v4").run("render", "prod")
    assert "v3" in site.read("overlays/prod/a/kustomization.yaml")
    assert "v2" in site.read("overlays/test/a/kustomization.yaml")


def test_a_changed_base_brings_the_other_environments(site):
    assert (
        "Also rendering test" in site.edit("apps/a/app.yaml", "replicas: 1", "replicas: 2").run("render", "prod").output
    )
    site.run("render", "--check")


def test_what_is_removed_from_the_input_goes_and_foreign_files_stay(site):
    site.write("overlays/prod/a/NOTES.md", "mine").commit()
    shutil.rmtree(site.root / "apps")
    shutil.rmtree(site.root / files.STATE_FOLDER)
    site.site().run("render")
    left = {path.as_posix() for path in snapshot(site) if "a" in path.parts or "test" in path.parts}
    assert left == {"overlays/prod/a/NOTES.md"}


@pytest.mark.parametrize("path", [GENERATED, "base/a/files/a-files/a"])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_hand_edit_is_neither_overwritten_nor_deleted(site, path, is_removed):
    site.commit()
    site.write(path, site.read(path) + "# mine\n")
    if is_removed:
        shutil.rmtree(site.root / "apps")
    before = snapshot(site)
    assert site.problems()[0].startswith(f"{path}:1: this generated file was edited by hand")
    assert snapshot(site) == before
    site.run("render", "--force")
    site.run("render", "--check")


def test_a_committed_hand_edit_fails_the_check(site):
    site.edit(GENERATED, "replicas: 1", "replicas: 9").commit()
    site.run("render", "--check", exits=1)


def test_a_fresh_clone_renders_again(site):
    site.commit()
    shutil.rmtree(site.root / files.STATE_FOLDER)
    site.edit("apps/a/app.yaml", "v1", "v3").run("render")
    site.edit("apps/a/app.yaml", "v3", "v4").run("render")
    assert site.git("status", "--short").split() == ["M", "apps/a/app.yaml", "M", "overlays/prod/a/kustomization.yaml"]


def test_a_file_of_the_users_is_never_replaced(repo):
    repo.site().write("argocd/prod/root.yaml", "mine").commit()
    assert "is in the way" in repo.problems()[0]


@pytest.mark.parametrize("link", ["overlays", "overlays/prod", "overlays/prod/a", "base/a", GENERATED, "site.lock"])
def test_nothing_is_written_through_a_link(site, tmp_path, link):
    (site.root / link).rename(tmp_path / "outside")
    (site.root / link).symlink_to(tmp_path / "outside")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    site.edit("apps/a/app.yaml", "v1", "v3").edit("apps/a/app.yaml", "replicas: 1", "replicas: 2").run(
        "render", exits=2
    )
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fault", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("step", range(14))
def test_the_run_after_a_fault_converges(site, monkeypatch, fault, step):
    site.write("apps/a/a.conf", "two").app("a", APP.replace("web", "api").replace("/etc/a", "/etc/b")).site()
    site.edit("apps/a/app.yaml", ", test: {tag: v2}", "")
    steps = iter(range(100))

    def failing(real):
        def call(*arguments):
            if next(steps) == step:
                raise fault
            return real(*arguments)

        return call

    with monkeypatch.context() as patched:
        for name in ("replace", "unlink"):
            patched.setattr(os, name, failing(getattr(os, name)))
        if isinstance(fault, Killed):
            with pytest.raises(Killed):
                site.run("render")
        else:
            assert "No space left" in site.problems()[0]
    site.edit("apps/a/app.yaml", "replicas: 1", "replicas: 3").run("render")
    converged = snapshot(site)
    for folder in (*files.GENERATED_FOLDERS, files.STATE_FOLDER):
        shutil.rmtree(site.root / folder)
    site.run("render")
    assert snapshot(site) == converged


def test_two_renders_at_once_agree_whatever_their_hash_seeds(example):
    command = [sys.executable, "-m", "gitops_gen", "-C", example.root, "render"]
    runs = [subprocess.Popen(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"]
    assert [run.wait() for run in runs] == [0, 0]
    example.run("render", "--check")


def test_the_lock_holds_a_version_until_the_input_names_another(site):
    site.edit("site.lock", "10.1.1", "9.0.0").run("render")
    versions = [
        site.argo("argocd", env)["Application"]["spec"]["sources"][0]["targetRevision"] for env in ("prod", "test")
    ]
    assert versions == ["9.0.0", "10.1.1"]
    site.site("platform: {argocd: {version: 10.2.0}}" + SITE).run("render")
    assert site.read("site.lock").count("10.2.0") == 2


def test_a_link_in_the_state_folder_is_not_written_through(repo):
    (repo.root / ".gitops-gen").mkdir()
    (repo.root / ".gitops-gen/.gitignore").symlink_to(repo.root / "elsewhere")
    repo.site().run("render")
    assert not (repo.root / "elsewhere").exists()


def test_a_file_whose_name_starts_like_a_config_files_is_left_alone(example):
    example.run("render")
    example.write("base/portal/files/portal-files/ldap", "mine").commit()
    example.run("render")
    assert example.read("base/portal/files/portal-files/ldap") == "mine"
