"""A program from PATH serves, but a command names it unless it is of the pinned version."""

import pytest

from gitops_gen import notices
from gitops_gen.clients import kustomize, tools


@pytest.fixture
def on_path(monkeypatch, tmp_path):
    """Leaves only this script on PATH, and nothing installed."""

    def put(program, prints):
        (tmp_path / program).write_text(f"#!/bin/sh\necho '{prints}'\n")
        (tmp_path / program).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv(tools.VARIABLE, str(tmp_path / "none"))
        notices.take()

    return put


def test_a_command_names_another_version_beside_its_output(repo, on_path, tmp_path):
    on_path("helm", "v3.12.1+gf32a527")
    result = repo.run("tools", "which", "helm3")
    assert result.stdout == f"{tmp_path / 'helm'}\n"
    assert f"Used helm 3.12.1 from PATH ({tmp_path / 'helm'}), not the pinned 3.19.0." in result.stderr


@pytest.mark.parametrize(
    ("prints", "said"),
    [(f"v{tools.PACKAGES['kustomize'].version}", []), ("v5.0.3", ["5.0.3"]), ("(devel)", ["of an unknown version"])],
)
def test_only_the_pinned_version_passes_in_silence(on_path, prints, said):
    on_path("kustomize", prints)
    kustomize.command()
    assert [text.partition(" from PATH")[0] for text in notices.take()] == [f"Used kustomize {each}" for each in said]


def test_the_kustomize_inside_kubectl_is_named_too(on_path):
    on_path("kubectl", f"Client Version: v{tools.PACKAGES['kubectl'].version}\nKustomize Version: v5.7.1")
    kustomize.command()
    [text] = notices.take()
    assert text.startswith("Used kustomize 5.7.1 inside ")


def test_a_report_names_the_version_that_runs(on_path):
    on_path("kube-apiserver", "Kubernetes v1.31.2")
    assert tools.version_in_use("kube-apiserver") == "1.31.2"
    assert notices.take()
