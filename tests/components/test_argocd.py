import lupa.lua51
import pytest

from gitops_gen.components import argocd

AUTOMATED = {"syncPolicy": {"automated": {"prune": True}}}


def health(kind, manifest):
    """Argo CD runs Lua 5.1, without the standard libraries."""
    lua = lupa.lua51.LuaRuntime()
    lua.execute("string, table, math, os, io = nil")
    lua.globals().obj = lua.table_from(manifest, recursive=True)
    return lua.execute(argocd.health_checks()[kind]).status


def status(sync="Synced", health="Healthy", phase="Succeeded", resources=()):
    states = {"sync": {"status": sync}, "health": {"status": health}, "operationState": {"phase": phase}}
    return states | {"resources": list(resources)}


@pytest.mark.parametrize(
    ("spec", "state", "wanted"),
    [
        (AUTOMATED, {}, "Progressing"),
        (AUTOMATED, status(), "Healthy"),
        (AUTOMATED, status(phase="Running"), "Progressing"),
        (AUTOMATED, status(health="Degraded"), "Degraded"),
        (AUTOMATED, status(health="Missing"), "Progressing"),
        (AUTOMATED, status(sync="Unknown"), "Progressing"),
        (AUTOMATED, status("OutOfSync", resources=[{"status": "OutOfSync"}]), "Progressing"),
        (AUTOMATED, status("OutOfSync", phase="Failed", resources=[{"status": "OutOfSync"}]), "Degraded"),
        (AUTOMATED, status("OutOfSync", resources=[{"status": "OutOfSync", "requiresPruning": True}]), "Healthy"),
        ({}, status("OutOfSync", "Missing"), "Healthy"),
    ],
)
def test_a_wave_waits_until_its_applications_are_applied_and_healthy(spec, state, wanted):
    assert health("argoproj.io_Application", {"metadata": {}, "spec": spec, "status": state}) == wanted


def test_the_root_does_not_wait_for_itself(repo):
    repo.site().run("render")
    root = repo.argo("root")["Application"]
    assert health("argoproj.io_Application", root | {"status": status(phase="Running")}) == "Healthy"


@pytest.mark.parametrize("kind", argocd.health_checks())
def test_every_check_answers_for_an_object_that_is_new(kind):
    assert health(kind, {"metadata": {"generation": 1}, "spec": {}}) in ("Healthy", "Progressing")


def test_the_charts_read_our_values(repo, upstream):
    repo.site("platform: {cert-manager: {}, argocd: {url: https://argocd.example.org}}")
    assert upstream.unknown_values(repo.unit("argocd"), confirmed=["configs.cm", "configs.params"]) == []
    assert upstream.unknown_values(repo.unit("cert-manager")) == []
