"""Keeps the caller's own settings from the tests, and from every program that they start."""

import os
import tempfile
from contextlib import contextmanager

import pytest

from gitops_gen.clients import tools

# These lead to settings outside HOME, or to a real server when the tests run in a pipeline or a Git hook.
_PREFIXES = ("ARGOCD_", "CI_", "GCL_", "GIT_", "GITLAB_", "HELM_", "KUSTOMIZE_", "MC_", "NPM_CONFIG_", "VAULT_", "XDG_")
_NAMES = (
    "BASH_ENV",
    "DOCKER_CONFIG",
    "ENV",
    "GITOPS_GEN_ARGOCD_VERSION",
    "KUBECONFIG",
    "KUBERC",
    "NETRC",
    "PIP_CONFIG_FILE",
)
_KEPT = ("GIT_EXEC_PATH",)


@contextmanager
def empty_home():
    """Of the caller's home folder, only the installed programs are still found."""
    with tempfile.TemporaryDirectory(prefix="home-") as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITOPS_GEN_TOOLS", str(tools.PACKAGES["kustomize"].prefix.parent))
        for name in list(os.environ):
            if (name.upper().startswith(_PREFIXES) or name in _NAMES) and name not in _KEPT:
                patch.delenv(name)
        patch.setenv("HOME", home)
        # An outermost bash whose input is a socket, as Node's pipes are, reads the machine's bashrc as well.
        patch.setenv("SHLVL", "2")
        yield
