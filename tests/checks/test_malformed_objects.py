"""The schema check refuses a manifest of the wrong shape. The checks that compare objects must get past it."""

import copy
import random
from dataclasses import replace
from pathlib import Path

import pytest

from gitops_gen.kube import yaml
from gitops_gen.model.built import Build, Resource
from tests.support import in_memory

JUNK = [None, True, 0, -1, 1.5, 10**30, "", "x", "[", "!*", "²%", "a/b/c", [], [None], [[]], ["x"], [{}], {}, {"a": []}]
ROUNDS = 20


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from places(value)


def spoilt(data, chance):
    data = copy.deepcopy(data)
    found = list(places(data))
    for holder, key in chance.sample(found, min(len(found), chance.randrange(3))):
        holder[key] = copy.deepcopy(chance.choice(JUNK))
    return data


@pytest.fixture(scope="module")
def examples():
    files = sorted((Path(__file__).parent / "examples").rglob("*.yaml"))
    texts = [text for file in files if b"{{ ." not in (text := file.read_bytes()) and b"&a " not in text]
    manifests = {}
    for text in texts:
        try:
            manifests |= {str(each): each for each in yaml.load_all(text) if isinstance(each, dict) and "kind" in each}
        except yaml.InputError:
            continue
    return list(manifests.values())


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_no_check_crashes(seed, examples):
    chance, site = random.Random(seed), in_memory.site()
    applications = {}
    for each in site.build.applications:
        applications[each] = replace(
            each,
            manifest=spoilt(each.manifest, chance),
            parent=applications.get(each.parent),
            resources=[Resource(spoilt(one.manifest, chance), one.origin) for one in each.resources],
            charts=[replace(one, values=spoilt(one.values, chance), defaults=one.values) for one in each.charts],
        )
    others = [spoilt(each, chance) for each in examples]
    build = Build("prod", [*applications.values(), in_memory.application("others", *others)])
    scope = replace(site, build=build) if seed % 4 else in_memory.scope_of(*build.applications, fragment=True)
    assert [result for check in in_memory.CHECKS for result in check(scope)]
