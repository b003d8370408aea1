"""The law: real kustomize builds an overlay into exactly the environment's objects, hash suffixes aside."""

import copy
import json
import random
import re

import pytest

from gitops_gen.clients import kustomize
from gitops_gen.kube import objects, yaml
from gitops_gen.model.units import Unit
from gitops_gen.render import kustomizations
from tests.support.repository import thorough

ENVIRONMENT = "0644"  # it must stay text
TEXTS = [
    "no",
    "0644",
    "12345e7",
    "{{ x }}",
    "a\nb\n",
    " a\n\n",
    "1:30",
    "~",
    "",
    "é",
    "a: b",
    "$(X)",
    "null",
    "1.10",
    "y",
    "8080",
    "true",
    "base",
    "knowledge-base",
]
# `@` becomes the name of the environment, or of the base.
TEXTS += ["@", "app-@-x", "@/app", "a-@/b"]
VARIABLES = ["A", "AB", "A.B", "AxB", "N", "_U", "LOG"]
IMAGES = [
    "r.io/a:1",
    "r.io/a:2",
    "rxio/a:3",
    "r.io/a",
    f"r.io/a:1@sha256:{'a' * 64}",
    f"r.io/a@sha256:{'b' * 64}",
    "r.io:5000/b:1e3",
]
NAMES = ["web", "web.a", "webxa", "worker", "no", "of-@"]


def text_map(rng):
    return {key: rng.choice(TEXTS) for key in rng.sample(["a", "b/c", "c~d", "on", "x.y"], rng.randint(1, 3))}


def container(rng, name):
    variables = [{"name": key, "value": rng.choice(TEXTS)} for key in rng.sample(VARIABLES, rng.randint(1, 4))]
    return {"name": name, "image": rng.choice(IMAGES), "env": variables, "args": rng.sample(TEXTS, 2)}


def workload(rng, kind, name, namespace):
    pod = {"containers": [container(rng, name) for name in rng.sample(["main", "side", "log"], rng.randint(1, 3))]}
    pod["volumes"] = [{"name": "config", "configMap": {"name": "config"}}]
    spec = {"template": {"spec": pod}, **({"replicas": rng.randint(0, 3)} if rng.random() < 0.8 else {})}
    return objects.make("apps/v1", kind, name, namespace, spec=spec)


def random_object(rng, kind, name, namespace):
    marks = text_map(rng) if rng.random() < 0.5 else None
    if kind in ("Deployment", "StatefulSet"):
        return workload(rng, kind, name, namespace)
    if kind == "PersistentVolume":
        return objects.make(
            "v1", kind, name, annotations=marks, spec={"claimRef": {"namespace": namespace, "name": name}}
        )
    if kind == "RoleBinding":
        subject = {
            "kind": "ServiceAccount",
            "name": rng.choice(["default", "web"]),
            "namespace": rng.choice([namespace, "other"]),
        }
        return objects.make("rbac.authorization.k8s.io/v1", kind, name, namespace, subjects=[subject])
    if kind == "ServiceAccount":
        return objects.make("v1", kind, name, namespace, annotations=marks)
    place = {"Widget": namespace, "ClusterWidget": None, "Stray": "other"}[kind]
    spec = {"value": rng.choice([1, True, "1", 1.5, [1], {"a": {}}, []]), "containers": [container(rng, "main")]}
    return objects.make("example.org/v1", kind, name, place, annotations=marks, spec=spec)


def change_a_little(rng, manifest):
    """What an environment typically overrides. Whole random objects seldom differ so little."""
    for each in objects.containers(manifest):
        variables, place = each["env"], rng.randrange(len(each["env"]))
        new = {"name": rng.choice(["B", "LOG_LEVEL", "Y"]), "value": rng.choice(TEXTS)}
        match rng.randrange(9):
            case 0:
                variables[place]["value"] = rng.choice(TEXTS)
            case 1:
                variables.insert(place, new)
            case 2:
                variables += [new, {"name": "LO", "value": rng.choice(TEXTS)}]
            case 3 if len(variables) > 1:
                del variables[place]
            case 4:
                variables[place] = {"name": variables[place]["name"], "valueFrom": {"fieldRef": {"fieldPath": "a"}}}
            case 5:
                del each[rng.choice(["args", "env"])]
            case 6:
                each["workingDir"] = rng.choice([*TEXTS, "/srv/app"])


def named(manifest, environment):
    return json.loads(re.sub("@(?!sha256)", environment, json.dumps(manifest)))


def random_units(rng):
    """A base and an environment that share most of their objects."""
    kinds = ["Deployment"] * 4 + ["StatefulSet", "Widget", "ServiceAccount", "PersistentVolume"]
    kinds += ["RoleBinding", "ClusterWidget", "Stray"] * (rng.random() < 0.4)
    wanted = {(rng.choice(kinds), rng.choice(NAMES)): rng.random() for _ in range(rng.randint(2, 7))}
    units = [Unit("unit", namespace, "app", ()) for namespace in ("shared", rng.choice(["shared", "prod", "no"]))]
    for unit, environment in zip(units, ("base", ENVIRONMENT), strict=True):
        labels = {"env": rng.choice(["a", environment])}
        unit.add(objects.make("v1", "Namespace", unit.namespace, labels=labels))
        for (kind, name), seed in wanted.items():
            if rng.random() < 0.85:
                source = random.Random(seed if rng.random() < 0.8 else rng.random())
                manifest = random_object(source, kind, name, unit.namespace)
                if environment != "base":
                    change_a_little(rng, manifest)
                unit.add(named(manifest, environment))
        if rng.random() < 0.7:
            unit.config_files["config"] = {
                key: rng.choice([b"a\r\n", b"b"]) for key in rng.sample(["x", "y.yml"], rng.randint(1, 2))
            }
    return units


def expected(unit):
    generated = [
        objects.make("v1", "ConfigMap", name, unit.namespace, data={key: text.decode() for key, text in files.items()})
        for name, files in unit.config_files.items()
    ]
    return comparable([*copy.deepcopy(unit.objects), *generated], unit.config_files)


def comparable(manifests, hashed):
    texts = sorted(json.dumps(manifest, sort_keys=True) for manifest in manifests)
    for name in hashed:
        texts = [re.sub(rf'"{name}-[a-z0-9]{{10}}"', f'"{name}"', text) for text in texts]
    return sorted(texts)


def random_files(seed):
    """The unit, and the files of its base and its overlay."""
    shared, unit = random_units(random.Random(seed))
    base = kustomizations.Base(shared, {ENVIRONMENT: unit})
    overlay, _ = kustomizations.overlay(ENVIRONMENT, unit, base)
    return unit, base.files(), overlay


@pytest.mark.parametrize("seed", [*range(100), *thorough(range(100, 1000))])
def test_random_overlays_build_into_the_wanted_objects(repo, seed):
    unit, base, overlay = random_files(seed)
    for folder, files in (("base/unit", base), ("overlays/prod/unit", overlay)):
        for path, content in files.items():
            repo.write(f"{folder}/{path}", content)
    built = yaml.load_all(kustomize.build(repo.root / "overlays/prod/unit"))
    assert comparable(built, unit.config_files) == expected(unit)


def test_the_random_cases_reach_every_way_of_saying_a_difference_and_none_counts_items():
    said = ""
    for seed in range(100):
        _, base, overlay = random_files(seed)
        said += (overlay["kustomization.yaml"] + base.get("environment/kustomization.yaml", b"")).decode()
    ways = ["images:", "digest:", "replicas:", "op: remove", '"$patch": delete\n', '"$patch": delete}', "args: null"]
    ways += ["behavior: replace", "behavior: merge", "components:", "- metadata.name", "create: true", "[name=new-"]
    assert [words for words in ways if words not in said] == []
    assert not re.search(r"path: .*/\d+\b|^    - .*\.\d+\b", said, re.MULTILINE)


def test_the_example_keeps_the_law(example):
    example.run("render")
    for env in example.load().environments.values():
        for name, unit in env.units.items():
            built = yaml.load_all(kustomize.build(example.root / "overlays" / env.name / name))
            assert comparable(built, unit.config_files) == expected(unit)
