import hashlib
import os

import pytest

from gitops_gen.argocd import versions
from gitops_gen.clients import argocd_release, process, tools
from gitops_gen.errors import UserError
from tests.support import charts

NAME = argocd_release.file_name()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Programs that hold Redis already, so that conda-forge is not asked."""
    for package in tools.select(["helm"]):
        (tmp_path / package.prefix.name).symlink_to(package.prefix)
    monkeypatch.setenv("GITOPS_GEN_TOOLS", str(tmp_path))
    monkeypatch.setenv("GITOPS_GEN_CACHE", str(tmp_path / "cache"))
    redis = tools.PACKAGES["redis"].prefix / "bin" / "redis-server"
    redis.parent.mkdir(parents=True)
    redis.touch()
    return tmp_path


@pytest.fixture
def mirror(folder):
    with charts.serve() as server:
        for version in (versions.PINNED, "3.5.1"):
            program = f"#!/bin/sh\necho {version}\n".encode()
            listing = f"{'0' * 64}  argocd-windows-amd64.exe\n{hashlib.sha256(program).hexdigest()}  {NAME}\n"
            server.files |= {f"v{version}/{NAME}": program, f"v{version}/cli_checksums.txt": listing.encode()}
        yield server


def version_of(program):
    return process.run([program]).decode().strip()


def test_outside_a_site_the_pinned_release_is_installed_once(repo, mirror):
    command = ("tools", "install", "argocd", "--mirror", f"http://{mirror.address}/argo/")
    assert "argocd 3.4.4: installed" in repo.run(*command).output
    assert version_of(tools.require("argocd")) == "3.4.4"
    assert "argocd 3.4.4: already there" in repo.run(*command).output
    assert mirror.requests == ["/argo/v3.4.4/cli_checksums.txt", f"/argo/v3.4.4/{NAME}"]


def test_a_site_gets_the_versions_of_its_charts_from_its_mirror(repo, mirror):
    for chart, version in (("10.1.1", "3.4.4"), ("10.4.0", "3.5.1")):
        about = f"{{apiVersion: v2, name: argo-cd, version: {chart}, appVersion: v{version}}}"
        mirror.add("argo-cd", chart, charts.package("argo-cd", chart, {"Chart.yaml": about}))
    repo.site(f"""
        mirrors: {{charts: {{"https://": "http://{mirror.address}/"}}}}
        environments:
          prod: {{cluster: {{version: "1.34"}}}}
          lab: {{cluster: {{version: "1.34"}}, platform: {{argocd: {{version: 10.4.0}}}}}}
    """)
    assert "Run `gitops-gen fetch` first" in repo.run("tools", "install", "argocd", exits=2).output
    repo.run("fetch")
    repo.run("tools", "install", "argocd")

    assert f"/github.com/argoproj/argo-cd/releases/download/v3.5.1/{NAME}" in mirror.requests
    assert [version_of(tools.require("argocd", each)) for each in ("3.4.4", "3.5.1", None)] == ["3.4.4", *["3.5.1"] * 2]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (NAME, b"cut sho", "It was not installed"),
        (NAME, None, "Could not download"),
        ("cli_checksums.txt", b"<html>Please log in</html>", f"does not list {NAME}"),
        ("cli_checksums.txt", None, "Could not download"),
    ],
)
def test_nothing_unchecked_is_installed(repo, mirror, folder, file, content, message):
    mirror.files[f"v3.4.4/{file}"] = content
    assert message in repo.run("tools", "install", "argocd", "--mirror", f"http://{mirror.address}", exits=2).output
    assert not list(folder.glob("argocd*"))


def test_all_leaves_argocd_and_redis_out(repo, monkeypatch):
    monkeypatch.setattr(tools, "install", lambda packages: [])
    listed = {line.split()[0] for line in repo.run("tools", "install", "--all").output.splitlines()}
    assert "vault" in listed and not listed & {"argocd", "redis-server"}


@pytest.mark.parametrize("program", ["argocd", "redis-server"])
def test_a_program_on_path_serves_too(tmp_path, monkeypatch, program):
    monkeypatch.setenv("GITOPS_GEN_TOOLS", str(tmp_path))
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    with pytest.raises(UserError, match="Run `gitops-gen tools install argocd`, or put it on PATH"):
        tools.require(program)
    (tmp_path / program).touch(0o755)
    assert tools.require(program) == tmp_path / program
