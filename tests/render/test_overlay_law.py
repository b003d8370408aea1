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
]
IMAGES = [
    "r.io/a:1",
    "r.io/a:2",
    "rxio/a:3",
    "r.io/a",
    f"r.io/a:1@sha256:{'a' * 64}",
    f"r.io/a@sha256:{'b' * 64}",
    "r.io:5000/b:1e3",
]
NAMES = ["web", "web.a", "webxa", "worker", "no"]


def text_map(rng):
    return {key: rng.choice(TEXTS) for key in rng.sample(["a", "b/c", "c~d", "on", "x.y"], rng.randint(1, 3))}


def container(rng, name):
    variables = [{"name": key, "value": rng.choice(TEXTS)} for key in rng.sample("ABCDE", rng.randint(1, 4))]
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


def random_units(rng):
    """A base and an environment that share most of their objects."""
    kinds = ["Deployment"] * 4 + ["StatefulSet", "Widget", "ServiceAccount", "PersistentVolume"]
    kinds += ["RoleBinding", "ClusterWidget", "Stray"] * (rng.random() < 0.4)
    wanted = {(rng.choice(kinds), rng.choice(NAMES)): rng.random() for _ in range(rng.randint(2, 7))}
    units = [Unit("unit", namespace, "app", ()) for namespace in ("shared", rng.choice(["shared", "prod", "no"]))]
    for unit in units:
        unit.add(objects.make("v1", "Namespace", unit.namespace, labels={"env": rng.choice(["a", "b"])}))
        for (kind, name), seed in wanted.items():
            if rng.random() < 0.85:
                unit.add(random_object(random.Random(rng.choice([seed, rng.random()])), kind, name, unit.namespace))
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


@pytest.mark.parametrize("seed", range(120))
def test_random_overlays_build_into_the_wanted_objects(repo, seed):
    shared, unit = random_units(random.Random(seed))
    overlay, _ = kustomizations.overlay(unit, shared)
    for folder, files in (("base/unit", kustomizations.base(shared)), ("overlays/prod/unit", overlay)):
        for path, content in files.items():
            repo.write(f"{folder}/{path}", content)
    built = yaml.load_all(kustomize.build(repo.root / "overlays/prod/unit"))
    assert comparable(built, unit.config_files) == expected(unit)


def test_the_random_cases_reach_every_way_of_saying_a_difference():
    pairs = [random_units(random.Random(seed)) for seed in range(120)]
    said = b"".join(kustomizations.overlay(unit, shared)[0]["kustomization.yaml"] for shared, unit in pairs).decode()
    for words in ("images:", "digest:", "replicas:", "op: test", "op: remove", '"$patch": delete', "behavior: replace"):
        assert words in said


def test_the_example_keeps_the_law(example):
    example.run("render")
    for env in example.load().environments.values():
        for name, unit in env.units.items():
            built = yaml.load_all(kustomize.build(example.root / "overlays" / env.name / name))
            assert comparable(built, unit.config_files) == expected(unit)
