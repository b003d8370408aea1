import re
import shlex

from gitops_gen.kube import yaml


def test_the_picture_has_every_unit_of_the_platform_and_no_app(example):
    example.run("render")
    guide, units = example.read("argocd/prod/README.md"), example.load().environments["prod"].units
    assert set(re.findall(r'\["(.*)"\]', guide)) == {name for name, unit in units.items() if unit.at[0] != "apps"}
    assert "u_vault --> u_storage" in guide
    assert "portal" not in guide


def test_every_example_job_can_be_made(example):
    example.run("render")
    guide = example.read("overlays/prod/vision/README.md").replace("\\\n", "")
    jobs = [yaml.load(example.run(*shlex.split(line)).stdout) for line in re.findall(r"gitops-gen (job .*) \|", guide)]
    assert [job["metadata"]["namespace"] for job in jobs] == ["vision"] * 4


def test_a_project_is_told_only_what_holds_for_it(example):
    example.edit("site.yaml", "{h100: 16}", "{h100: 8}").edit("site.yaml", "vision-researchers", '"a`\\n# b"')
    example.edit("site.yaml", "size: 200Ti", "size: 200Ti\n        s3: {endpoint: https://s3.example.org, bucket: all}")
    example.run("render")
    guide = example.read("overlays/staging/vision/README.md")
    for words in ("8 GPUs of pool `h100`", "`` a` # b ``", "1.0 to 1.5", "`all` at `https://s3.example.org`"):
        assert words in guide
    assert "--nodes 2" not in guide
