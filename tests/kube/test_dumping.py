"""The quick way of writing YAML gives the very text that libyaml does."""

import random

from gitops_gen.kube import yaml

TEXTS = ["", "a", "a:b", "a: b", "no", "1Gi", "0644", 'a"b\\', "a\\.b", "a\tb", "é", "x" * 200, "../a", "- a", "#"]
TEXTS += ["a\n", "a\n\n b", "a\n\n", " a\nb", "a \nb", "a\r\nb", "a\n\x0cb", "é\n", "a\n---\n"]
SCALARS = [*TEXTS, None, True, 0, 1, -7, 1.5, 1.0, (), ("a",)]


def random_value(rng, depth):
    shape = rng.choice([dict, dict, list, yaml.OneLine, None]) if depth else None
    if shape is None:
        return rng.choice(SCALARS if rng.random() < 0.5 else TEXTS[:8])
    items = [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    keys = TEXTS if rng.random() < 0.2 else ["a", "b/c", "on"]
    return items if shape is list else shape({rng.choice(keys): item for item in items})


def test_both_ways_agree(monkeypatch):
    rng = random.Random(0)
    documents = [random_value(rng, 4) for _ in range(3000)]
    wanted = [yaml.emit(each) for each in documents]
    assert [yaml.dump(each) for each in documents] == wanted
    monkeypatch.setattr(yaml, "emit", lambda data: None)
    assert sum(yaml.dump(each) is not None for each in documents) > 500
