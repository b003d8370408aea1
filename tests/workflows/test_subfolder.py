"""A site below the top of its Git repository."""

import json

import pytest

from gitops_gen.kube import yaml
from tests.support.repository import Repository

ADDRESS, FOLDER = "https://git.example.org/hpc/site.git", "gpu clusters/taurus"
APP = 'image: registry.example.org/web\ntag: "1.0"\nworkloads: {web: {}}'


def application(path):
    return f"""
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {{name: web, namespace: argocd}}
        spec:
          project: default
          source: {{repoURL: "{ADDRESS}", path: {path}}}
          destination: {{server: "https://kubernetes.default.svc", namespace: web}}
    """


def findings(site, *arguments):
    return json.loads(site.run("validate", *arguments, "--format=json", exits=None).stdout)["findings"]


@pytest.fixture
def site(repo):
    site = Repository(repo.root / FOLDER).site(f"folder: {FOLDER}").app("web", APP)
    site.run("render")
    repo.commit()
    return site


def test_every_path_of_an_application_exists_from_the_top(repo, site):
    paths = []
    for file in site.root.glob("argocd/prod/*.yaml"):
        made = site.argo(file.stem)["Application"]
        for source in made["spec"].get("sources") or [made["spec"]["source"]]:
            paths += [source["path"]] if "path" in source else source["helm"]["valueFiles"]
        assert "/-/tree/HEAD/gpu%20clusters/taurus/" in str(made["metadata"]["annotations"])
    assert len(paths) == 4 and all((repo.root / path.removeprefix("$values/")).exists() for path in paths)
    assert findings(site) == findings(site, "--path=argocd/prod/web.yaml") == []
    assert f"folder {FOLDER}" in site.run("bootstrap", "prod").stdout


def test_a_change_is_patched_compared_and_reported(repo, site):
    site.edit("apps/web/app.yaml", '"1.0"', '"1.1"')
    report = json.loads(site.run("validate", "--format=codequality", exits=1).stdout)
    assert report[0]["location"]["path"].startswith(f"{FOLDER}/")
    site.run("render", "--check", "--patch=render.patch", exits=1)
    site.git("apply", "render.patch")
    assert "1.1" in site.run("diff", "--base=HEAD", "--fail-on=blocked").stdout


def test_a_promotion_is_committed_in_the_folder(repo, site, gitlab):
    gitlab.host(repo)
    site.run("promote", "web", "--to=prod", "--tag=2.0", "--merge-request", env=gitlab.variables())
    changed = gitlab.git("diff", "--name-only", "main", "promote/prod/web").splitlines()
    assert len(changed) > 1 and all(path.startswith(f"{FOLDER}/") for path in changed)


def test_a_site_without_the_key_opens_and_is_told_to_add_it(repo, site):
    site.site().run("render")
    repo.commit()
    for arguments in ((), ("--path=argocd/prod/web.yaml",)):
        (finding,) = findings(site, *arguments)
        assert (finding["severity"], finding["file"]) == ("error", "site.yaml")
        assert f"`folder: {FOLDER}`" in finding["message"]
    site.site(f"folder: {FOLDER}/").run("render")
    site.run("diff", "--base=HEAD", "--fail-on=blocked")


def test_in_a_clone_of_another_repository_that_is_only_a_warning(repo, site):
    repo.git("remote", "add", "origin", "https://git.example.org/me/notes.git")
    site.site().run("render")
    assert [each["severity"] for each in findings(site)] == ["warning"]


@pytest.mark.parametrize("folder", ["/taurus", "../taurus", "a/../..", "$HOME"])
def test_a_folder_that_is_none_is_refused(repo, folder):
    (problem,) = repo.site(f"folder: {folder}").problems()
    assert problem.startswith("site.yaml:4:")


def test_a_path_beside_the_site_is_unchecked_and_a_missing_one_is_an_error(repo, site):
    repo.write("shared/note.txt", "")
    site.write("own.yaml", application("shared"))
    assert "is outside" in site.run("validate", "--path=own.yaml").stdout
    site.write("own.yaml", application("overlays/prod/web"))
    assert "does not exist from the top" in site.run("validate", "--path=own.yaml", exits=1).stdout


def test_a_hand_written_path_that_starts_below_the_top_is_found(repo):
    repo.write("infra/apps/web.yaml", application("deploy/web")).write("infra/deploy/web/note.txt", "").commit()
    assert "Write infra/deploy/web." in repo.run("validate", "--path=infra/apps", exits=1).stdout
    repo.write("infra/apps/web.yaml", application("infra/deploy/web")).run("validate", "--path=infra/apps")


def test_init_finds_the_folder_and_two_sites_share_one_pipeline(repo):
    repo.git("init")
    repo.git("remote", "add", "origin", ADDRESS)
    repo.run("init", "clusters/taurus")
    assert "add `local: clusters/orion/.gitlab-ci.yml`" in repo.run("init", "clusters/orion").stdout
    header = Repository(repo.root / "clusters/taurus").load().header
    assert (header.repo, header.folder) == (ADDRESS, "clusters/taurus")
    assert yaml.load(repo.read(".gitlab-ci.yml"))["include"] == [{"local": "clusters/taurus/.gitlab-ci.yml"}]
    one, other = (yaml.load(repo.read(f"clusters/{name}/.gitlab-ci.yml")) for name in ("taurus", "orion"))
    assert not one.keys() & other.keys()


def test_init_for_another_repository_stands_alone(repo):
    repo.git("init")
    repo.git("remote", "add", "origin", "https://git.example.org/me/notes.git")
    repo.run("init", "taurus", f"--repo={ADDRESS}")
    assert "folder:" not in repo.read("taurus/site.yaml") and not (repo.root / ".gitlab-ci.yml").exists()


def test_init_inside_a_site_stands_alone(repo):
    repo.site().commit()
    repo.run("init", "scratch")
    assert "folder:" not in repo.read("scratch/site.yaml") and not (repo.root / ".gitlab-ci.yml").exists()
