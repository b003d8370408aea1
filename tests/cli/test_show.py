import re

from gitops_gen.kube import yaml


def test_each_setting_has_the_line_that_won(example):
    shown = example.run("show", "staging", "minio").output
    file, line = re.search(r"servers: 1 +# (.*):(\d+)", shown).groups()
    assert "servers: 1" in example.read(file).splitlines()[int(line) - 1]
    assert re.search(r"sync: auto +# default", shown)
    assert list(yaml.load(shown)["platform"]) == ["minio"]


def test_a_pool_shows_what_its_machine_gave(example):
    assert re.search(r"gpus: 8 +# machine BM.GPU.H100.8", example.run("show", "prod", "h100").output)


def test_an_unknown_name_gets_a_suggestion(example):
    assert 'Did you mean "portal"?' in example.run("show", "prod", "protal", exits=2).output
    assert 'Did you mean "prod"?' in example.run("show", "prd", exits=2).output


def test_manifests_are_those_that_kustomize_builds(example):
    assert "gitops-gen render prod" in example.run("show", "prod", "--manifests", exits=2).output
    example.run("render")
    assert yaml.load_all(example.run("show", "prod", "vision", "--manifests").stdout) == [
        *example.built("vision").values()
    ]


def test_prerequisites(example):
    shown = example.run("show", "prod", "--prerequisites").output
    for words in ("StorageClass/oci-bv", "IngressClass/traefik", "pool=services", "put prod portal LDAP_PASSWORD"):
        assert words in shown
    assert "SECRET_KEY_BASE" not in shown
