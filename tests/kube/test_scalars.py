import json
import random

import pytest

from gitops_gen.clients import process, tools
from gitops_gen.kube import cron, quantity, yaml
from gitops_gen.kube.images import Image


def as_kubectl_reads(text):
    command = [tools.require("kubectl"), "--kubeconfig=/dev/null", "label", "--local", "-f-", "-ojson", "a=b"]
    head = "apiVersion: example.org/v1\nkind: Any\nmetadata: {name: a}\n"
    return json.loads(process.run(command, stdin=(head + text).encode()))["data"]


def test_kubectl_reads_any_text_as_we_wrote_it():
    rng, pieces = (
        random.Random(1),
        [*"01e9xob_.:-+ #\n\t\\~/'\"{}é", "no", "y", "null", "../", "Gi", "<<", "=", "2024-01-01"],
    )
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 4))) for _ in range(3000)]
    assert as_kubectl_reads(yaml.dump({"data": texts})) == yaml.load(yaml.dump(texts)) == texts


def test_we_read_bare_scalars_as_kubectl_does():
    text = "data: [no, y, On, 0644, 0o17, 0x1F, 089, 1e3, 1_000, 1.10, .5, 2024-01-01, ~, 1.2.3, 500m, -3]\n"
    assert yaml.load(text)["data"] == as_kubectl_reads(text)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("12000m", "12"), ("0.5", "500m"), ("1024Mi", "1Gi"), ("1.5Gi", "1536Mi"), ("1000M", "1G"), ("0", "0"), (2, "2")],
)
def test_quantities_are_written_as_the_server_stores_them(typed, stored):
    assert quantity.canonical(typed) == stored


@pytest.mark.parametrize("reference", ["a", "h:5000/a", "h:5000/a:1", "a@sha256:0", "a:1@sha256:0"])
def test_an_image_survives_parsing(reference):
    assert str(Image.parse(reference)) == reference
    assert Image.parse(reference).name.endswith("a")


@pytest.mark.parametrize(
    ("schedule", "is_valid"),
    [
        ("*/5 1-3 * JAN mon-fri", True),
        ("@daily", True),
        ("* * * *", False),
        ("60 * * * *", False),
        ("* * * * 7", False),
    ],
)
def test_schedules(schedule, is_valid):
    assert (cron.fault(schedule) is None) == is_valid
