import pytest

from gitops_gen import components
from gitops_gen.components.shared import images
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import dig
from gitops_gen.model.site import Mirrors
from tests.support import sites

REGISTRIES = "docker.io ghcr.io quay.io nvcr.io registry.k8s.io registry.gitlab.com ecr-public.aws.com"
MIRRORS = {"images": {name: f"in.example.org/{name}" for name in REGISTRIES.split()}}
CHARTS = {each.chart.name: each.chart for each in components.platform().values() if each.chart}


@pytest.mark.parametrize(
    ("address", "mirrored"),
    [
        ("nginx:1.29", "m.org/hub/library/nginx:1.29"),
        ("hashicorp/vault", "m.org/hub/hashicorp/vault"),
        ("nvcr.io", "nvcr.io"),
        ("nvcr.io/nvidia", "m.org/nv"),
        ("nvcr.io/nvidia/k8s/a@sha256:0", "m.org/nv/k8s/a@sha256:0"),
        ("nvcr.io/nvidian/a", "nvcr.io/nvidian/a"),
        ("localhost:5000/a", "localhost:5000/a"),
        ("m.org/hub/a", "m.org/hub/a"),
    ],
)
def test_the_start_of_an_address_is_replaced_once(address, mirrored):
    mirrors = Mirrors(images={"docker.io": "m.org/hub", "nvcr.io/nvidia": "m.org/nv", "m.org": "m.org/again"})
    assert mirrors.image(address) == mirrored


@pytest.mark.parametrize("name", CHARTS)
def test_each_chart_has_its_images_as_its_values_give_them(upstream, name):
    known, defaults = images.of_chart(name), upstream.values(CHARTS[name])
    assert known["version"] == CHARTS[name].version
    for key, address in known["values"].items():  # those of subcharts are not in the file
        default = dig(defaults, *key.split("."))
        assert default in (address, None, "") or "k8s-staging" in default  # replaced when the chart is released


def test_with_mirrors_nothing_that_we_write_names_a_public_registry(repo):
    sites.with_services(repo, sites.SERVICES, mirrors=MIRRORS)
    repo.app("a", 'image: nginx\ntag: v1\nworkloads: {web: {}}\ndatabase: {engine: mariadb, version: "11.8.5"}')
    repo.run("render")
    units = repo.load().environments["prod"].units.values()
    assert {each.partition("/")[0] for unit in units for each in images.used(unit.objects)} == {"in.example.org"}
    assert repo.unit("gpu-operator").values["devicePlugin"]["repository"] == "in.example.org/nvcr.io/nvidia"
    job = repo.run("job", "a", "--env", "prod", "--project", "vision", "--nccl-test").stdout
    assert all(each.startswith("in.example.org/") for each in images.used(yaml.load(job)))

    shown = repo.run("show", "prod", "--images")
    pairs = dict(line.split() for line in shown.stdout.splitlines())
    assert all(mirrored == f"in.example.org/{source}" for source, mirrored in pairs.items())
    for name in ("k8s-device-plugin", "multus-cni", "appscode-images/mariadb", "operator-sidecar", "library/nginx:v1"):
        assert any(name in source for source in pairs)
    assert "nvcr.io/nvidia/driver" in shown.stderr


def test_images_of_another_chart_version_are_a_gap(repo):
    repo.site("platform: {argocd: {version: 10.2.0}}").run("render")
    shown = repo.run("show", "prod", "--images")
    assert (shown.stdout, "argo-cd 10.2.0" in shown.stderr) == ("", True)


def test_argo_cd_trusts_the_private_authorities(repo, upstream):
    certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
    repo.write("ca.pem", certificate).site("""
        mirrors: {charts: {"oci://": "oci://in.example.org:5000/"}, ca: ca.pem}
        platform: {argocd: {repoCa: ca.pem}}
    """)
    unit = repo.unit("argocd")
    assert unit.values["configs"]["tls"] == {
        "certificates": dict.fromkeys(("git.example.org", "in.example.org"), certificate)
    }
    assert upstream.unknown_values(unit, confirmed=["configs.cm", "configs.params"]) == []
    assert repo.edit("site.yaml", " ca: ca.pem", " ca: ../ca.pem").problems()[0].startswith("site.yaml:4: ")
