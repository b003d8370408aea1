"""`promote --merge-request` and `gitlab regenerate`, with real Git over HTTP."""

import base64
import subprocess

import pytest

from gitops_gen.workflows import merge_requests
from tests.support.gitlab import JOB_TOKEN, TOKEN
from tests.support.repository import Repository

BRANCH = "promote/prod/web"
SECRETS = (TOKEN, JOB_TOKEN, base64.b64encode(f"oauth2:{TOKEN}".encode()).decode())


@pytest.fixture
def site(repo, gitlab):
    repo.site().app("web", 'image: registry.example.org/web\ntag: "1.0"\nworkloads: {web: {}}').run("render")
    repo.commit()
    gitlab.host(repo)
    return repo


@pytest.fixture
def run(site, gitlab, monkeypatch):
    """Runs a command as a job does, and sees that no token is in its output or in any process's arguments."""
    started, start = [], subprocess.Popen.__init__

    def record(process, command, *arguments, **options):
        started.append(command)
        start(process, command, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", record)

    def run(command, exits=0, repo=site, **variables):
        started.clear()
        output = repo.run(*command.split(), env=gitlab.variables() | variables, exits=exits).output
        assert not [secret for secret in SECRETS if secret in output + str(started)]
        return output

    return run


def clone(gitlab, folder, *options):
    gitlab.git("clone", "--quiet", *options, gitlab.repository.as_uri(), folder)
    return Repository(folder)


def push_change(site, gitlab, message="change"):
    site.edit("apps/web/app.yaml", '"1.0"', '"1.1"')
    gitlab.head = site.commit(message)
    site.git("push", gitlab.repository, "HEAD:refs/heads/change")


def test_a_promotion_is_a_rendered_commit_and_a_merge_request(site, gitlab, run, tmp_path):
    site.write("unfinished.txt", "mine")
    output = run("promote web --to prod --tag 2.0 --merge-request")
    [request] = gitlab.merge_requests
    assert request["web_url"] in output
    assert (request["source_branch"], request["target_branch"]) == (BRANCH, "main")
    pushed = clone(gitlab, tmp_path, "--branch", BRANCH)
    assert 'prod: {tag: "2.0"}' in pushed.read("apps/web/app.yaml")
    assert not (pushed.root / "unfinished.txt").exists()
    pushed.run("render", "--check")
    assert site.git("status", "--short") == "?? unfinished.txt"
    assert len(site.git("worktree", "list").splitlines()) == 1


def test_a_newer_promotion_takes_over_the_open_merge_request(gitlab, run):
    run("promote web --to prod --tag 2.0 --merge-request")
    run("promote web --to prod --tag 3.0 --merge-request")
    assert [each["title"] for each in gitlab.merge_requests] == ["Promote web to 3.0 in prod"]
    assert gitlab.git("log", "--format=%s", f"main..{BRANCH}") == "Promote web to 3.0 in prod"


def test_a_promotion_works_from_a_shallow_clone_that_is_behind(site, gitlab, run, tmp_path):
    shallow = clone(gitlab, tmp_path, "--depth=1")
    newest = site.commit()
    site.git("push", gitlab.repository, "main")
    run("promote web --to prod --tag 2.0 --merge-request", repo=shallow)
    assert gitlab.git("rev-parse", f"{BRANCH}^") == newest


def test_commits_that_a_person_added_to_the_branch_are_kept(site, gitlab, run):
    theirs = site.commit()
    site.git("push", gitlab.repository, f"HEAD:refs/heads/{BRANCH}")
    assert "Somebody has added commits" in run("promote web --to prod --tag 2.0 --merge-request", exits=2)
    assert gitlab.git("rev-parse", BRANCH) == theirs


@pytest.mark.parametrize(
    ("options", "token", "exits", "message"),
    [
        ("--tag 1.0", TOKEN, 0, "No merge request is needed"),
        ("--tag 2.0", "", 2, "Set GITLAB_TOKEN"),
        ("--tag 2.0", "expired", 2, "has expired"),
        ("--tag 2.0 --target none", TOKEN, 2, 'no branch "none"'),
    ],
)
def test_nothing_is_pushed_without_cause_or_right(gitlab, run, options, token, exits, message):
    assert message in run(f"promote web --to prod --merge-request {options}", exits=exits, GITLAB_TOKEN=token)
    assert gitlab.git("branch") == "* main" and not gitlab.writes


@pytest.mark.parametrize(
    ("api", "page", "expected"),
    [
        ("", "https://git.example.org/a/b/c", ("https://git.example.org/api/v4", "a/b/c")),
        ("https://example.org/git/api/v4", "https://example.org/git/a/b", ("https://example.org/git/api/v4", "a/b")),
    ],
)
def test_the_project_is_the_sites_repository(monkeypatch, api, page, expected):
    monkeypatch.setenv("CI_API_V4_URL", api)
    assert merge_requests._locate(page) == expected


def test_regenerated_files_are_pushed_once(site, gitlab, run, tmp_path):
    push_change(site, gitlab)
    assert "Pushed" in run("gitlab regenerate")
    assert gitlab.git("rev-parse", "change^") == gitlab.head
    clone(gitlab, tmp_path, "--branch", "change").run("render", "--check")
    gitlab.head = gitlab.git("rev-parse", "change")
    assert "up to date" in run("gitlab regenerate")


def test_regenerating_never_loops(site, gitlab, run):
    push_change(site, gitlab, "Regenerate the manifests\n\nGenerated-by: gitops-gen gitlab regenerate")
    assert "yet they are stale" in run("gitlab regenerate", exits=2)
    assert gitlab.git("rev-parse", "change") == gitlab.head


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"GITLAB_TOKEN": ""}, "GITLAB_TOKEN is not set"),
        ({"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "99"}, "in a fork"),
        ({"CI_COMMIT_SHA": "b" * 40}, "newer commit"),
        ({"CI_DEFAULT_BRANCH": "change"}, "Argo CD would sync change"),
    ],
)
def test_regenerating_passes_without_a_push(site, gitlab, run, variables, message):
    push_change(site, gitlab)
    assert message in run("gitlab regenerate", **variables)
    assert gitlab.git("rev-parse", "change") == gitlab.head
