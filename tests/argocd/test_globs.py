import pytest

from gitops_gen.argocd import globs


@pytest.mark.parametrize(
    ("pattern", "matched", "not_matched"),
    [
        ("team-*", "team-", "team-a/b"),
        ("team-**", "team-a/b", "teams"),
        ("a?b", "a-b", "a/b"),
        ("{web,db-{1,2}}.yaml", "db-2.yaml", "db-.yaml"),
        ("[a-c][!xy]", "bz", "bx"),
        (r"a\*", "a*", "ab"),
        ("a,b}", "a,b}", "a"),
    ],
)
def test_what_a_pattern_matches(pattern, matched, not_matched):
    assert globs.matches(pattern, matched, "/")
    assert not globs.matches(pattern, not_matched, "/")


@pytest.mark.parametrize("pattern", ["[a", "{a,b", "{" * 99 + "}" * 99])
def test_a_malformed_pattern_matches_nothing(pattern):
    assert not globs.is_valid(pattern)
    assert not globs.matches(pattern, pattern)


def test_a_pattern_with_countless_ways_to_fail_is_answered():
    assert not globs.matches("*{a,?}" * 40 + "b", "a" * 80)
