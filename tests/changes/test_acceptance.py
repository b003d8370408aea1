import pytest

from gitops_gen.changes import acceptance
from gitops_gen.model.changes import Change, Risk


@pytest.mark.parametrize(
    ("description", "accepted"),
    [
        ("Why.\r\n\r\naccept: Namespace/a\r\nAccept: `Job/a/b` as agreed", ["Namespace/a", "Job/a/b"]),
        ("- [x] accept: Namespace/a\n- [ ] accept: Namespace/b", ["Namespace/a"]),
        ("gitops-gen accept Namespace/a\n--accept Namespace/b", ["Namespace/a", "Namespace/b"]),
        ("We do not accept: Namespace/a\n> accept: Namespace/b", []),
        ("<!--\naccept: Namespace/a\n-->", []),
    ],
)
def test_lines_of_a_description_accept(description, accepted):
    assert acceptance.in_description(description) == accepted


@pytest.mark.parametrize(
    ("pattern", "accepted"),
    [("Namespace/a", ["prod", "staging"]), ("prod:Namespace/a", ["prod"]), ("prod:*", ["prod"]), ("Namespace/", [])],
)
def test_a_pattern_names_whole_objects(pattern, accepted):
    changes = [Change(env, "app", "Namespace/a", "remove", Risk.DESTRUCTIVE, "") for env in ("prod", "staging")]
    assert acceptance.accept(changes, [pattern]) == ([] if accepted else [pattern])
    assert [change.environment for change in changes if change.accepted] == accepted
