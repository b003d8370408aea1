"""A quick sample of `make differential`."""

from collections import Counter

import pytest

from tests.differential import comparison


@pytest.fixture(scope="module")
def cases(api_server):
    manifests = comparison.read(comparison.SEEDS)
    crds = [each for each in manifests if each["metadata"]["name"] == "widgets.example.com"]
    return list(comparison.compare(comparison.Server(api_server), manifests, seed=1, count=1000, crds=crds))


def test_refuses_nothing_that_the_server_accepts(cases):
    assert [str(case) for case in cases if case.accepted and case.ours] == []


def test_catches_what_the_server_refuses(cases):
    refused = [case for case in cases if case.refused]
    missed = [str(case) for case in refused if not case.ours]
    assert len(missed) <= 0.02 * len(refused), missed


def test_the_sample_is_broad(cases):
    refused = [case for case in cases if case.refused]
    assert len({case.manifest["kind"] for case in refused}) >= 15
    assert max(Counter(case.mutation for case in refused).values()) <= len(refused) / 5
    assert sum(case.accepted for case in cases) > 300
