import os

from gitops_gen.clients import process, tools
from tests.support import isolation


def test_the_callers_settings_are_hidden_and_the_installed_programs_are_not(tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[user]\nname = Caller\n")
    monkeypatch.delenv("GITOPS_GEN_TOOLS")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    installed = tools.PACKAGES["helm"].prefix
    assert installed.is_relative_to(tmp_path) and b"Caller" in process.run(["git", "config", "--list"], cwd=tmp_path)
    with isolation.empty_home():
        assert b"Caller" not in process.run(["git", "config", "--list"], cwd=tmp_path)
        assert "KUBECONFIG" not in os.environ
        assert tools.PACKAGES["helm"].prefix == installed
