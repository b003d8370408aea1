import time

import pytest

from gitops_gen.workflows.merge_requests import MARKER, NOTE_BYTES
from tests.support.gitlab import TOKEN


@pytest.fixture
def post(repo, gitlab):
    def post(text="the diff", exits=0, **variables):
        result = repo.write("diff.md", text.encode()).run(
            "gitlab", "note", "diff.md", env=gitlab.variables() | variables, exits=exits
        )
        assert TOKEN not in result.output
        return result.output

    return post


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def test_one_note_is_posted_and_then_updated_in_place(post, gitlab):
    for text in ("first", "second", "second"):
        post(text)
    [note] = gitlab.notes
    assert "second" in note["body"] and gitlab.head in note["body"]
    assert gitlab.writes == ["POST", "PUT"]


@pytest.mark.parametrize("external_url", [None, "http://127.0.0.1:1/elsewhere"])
def test_the_note_is_found_behind_short_and_empty_pages(post, gitlab, external_url):
    gitlab.external_url = external_url
    for number in range(250):
        gitlab.add_note("a remark", author=1, hidden=number > 3)
    ours = gitlab.add_note(MARKER + "old")
    post("new")
    assert gitlab.writes == ["PUT"] and "new" in ours["body"]


def test_a_note_is_ours_only_with_both_the_marker_and_our_name(post, gitlab):
    gitlab.add_note(MARKER + "copied", author=1)
    gitlab.add_note(f"About this:\n{MARKER}")
    post()
    assert gitlab.writes == ["POST"]


def test_an_older_pipeline_leaves_the_note_alone(post, gitlab):
    assert "newer commit" in post(CI_COMMIT_SHA="b" * 40)
    assert not gitlab.writes


def test_a_merged_results_pipeline_is_judged_by_its_branch(post, gitlab):
    post(CI_COMMIT_SHA="b" * 40, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=gitlab.head)
    assert gitlab.notes


def test_without_a_token_the_job_passes(post, gitlab):
    assert "GITLAB_TOKEN is not set" in post(GITLAB_TOKEN="")
    assert not gitlab.writes


def test_a_rate_limit_is_waited_out(post, gitlab, waits):
    gitlab.answers = [(429, b"Retry later", {"Retry-After": "17"}), (429, b"Retry later", {})]
    post()
    assert waits == [17, 4] and gitlab.notes


def test_a_rate_limit_that_never_ends_is_an_error(post, gitlab, waits):
    gitlab.answers = [(429, b"Retry later", {"Retry-After": "9999"})] * 9
    assert "429" in post(exits=2)
    assert waits == [120] * 4


def test_no_line_becomes_a_quick_action(post, gitlab):
    post("/merge\n  /approve\n\r/close\r\n")
    assert not [line for line in gitlab.notes[0]["body"].splitlines() if line.lstrip().startswith("/")]


def test_a_note_that_gitlab_would_refuse_points_to_the_report(post, gitlab):
    post("é" * (NOTE_BYTES // 2 + 1), CI_PIPELINE_URL="https://git.example.org/pipelines/5")
    assert "too long" in gitlab.notes[0]["body"] and "/pipelines/5" in gitlab.notes[0]["body"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"GITLAB_TOKEN": "expired"}, "wrong or has expired"),
        ({"GITLAB_TOKEN": f"{TOKEN}\nmore"}, "characters that no token has"),
        ({"CI_MERGE_REQUEST_PROJECT_ID": "1"}, "not a job token"),
        ({"CI_MERGE_REQUEST_IID": ""}, "merge request's pipeline"),
    ],
)
def test_a_refusal_says_what_to_do(post, variables, message):
    assert message in post(exits=2, **variables)


def test_the_token_follows_no_redirect(post, gitlab):
    gitlab.answers = [(302, b"", {"Location": f"{gitlab.api}/projects/42/merge_requests/1"})]
    assert "answered 302" in post(exits=2)


def test_the_token_follows_no_link_out_of_the_api(post, gitlab):
    elsewhere = {"Link": f'<{gitlab.address}/elsewhere>; rel="next"'}
    gitlab.answers = [(200, {"iid": 1, "sha": gitlab.head}, {}), (200, {"id": 7}, {}), (200, [], elsewhere)]
    assert "where the token is not sent" in post(exits=2)
