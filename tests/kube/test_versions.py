from itertools import pairwise

import pytest

from gitops_gen.kube.versions import order


@pytest.mark.parametrize(
    "ascending",
    [
        "v1.9.0 1.10.0-rc.2 v1.10.0-rc.10 1.10.0 v1.10.1",
        "1.1.9 1.2.0-nightly.7 1.2.0-nightly.12 1.2.0",
        "580.95.05 580.105.08 595.91.07",
        "doca3.4.1-26.04-1.1.0.0-1 doca3.4.1-26.04-1.1.0.0-2 doca3.10.0-26.10-0.1.0.0-0",
    ],
)
def test_versions_are_ordered_by_number_and_a_release_follows_its_candidates(ascending):
    for older, newer in pairwise(ascending.split()):
        assert order(older) < order(newer)
