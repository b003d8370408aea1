"""gitlab-ci-local, which runs a pipeline with no GitLab. `python -m tests.support.runner` installs it."""

import os
import re

import pytest

from gitops_gen.clients import process, tools
from tests.support import installation

RUNNER = tools.Package("gitlab-ci-local", "4.75.1", ("gitlab-ci-local",))


def search_path(*first):
    folders = [
        *first,
        *(package.prefix / "bin" for package in (RUNNER, tools.PACKAGES["node"], tools.PACKAGES["rsync"])),
    ]
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def run(repo, programs, variables, *arguments):
    """Runs the committed pipeline, each job in a copy of its own. Images are ignored: Python comes from `programs`.

    Returns the log, and whether each job that ran passed.
    """
    if not RUNNER.installed:
        pytest.skip("gitlab-ci-local is missing; run `make tools`")
    variables = variables | installation.OFFLINE | {"GITOPS_GEN_TOOLS": RUNNER.prefix.parent, "GITOPS_GEN_CACHE": ""}
    options = ["--force-shell-executor", "--shell-isolation", "--no-color", f"--home={repo.root}"]
    options += [f"--ignore-predefined-vars={','.join(variables)}"]
    options += [f"--variable={name}={value}" for name, value in variables.items()]
    command = [RUNNER.prefix / "bin" / RUNNER.name, *arguments, *options]
    log = installation.run(command, repo.root, exits=None, PATH=search_path(programs))
    return log, {job.strip(): verdict == "PASS" for verdict, job in re.findall(r"(?m)^ (PASS|FAIL|WARN) (.+)", log)}


def install():
    if not RUNNER.installed:
        options = ("--global", f"--prefix={RUNNER.prefix}", "--ignore-scripts", "--no-audit", "--no-fund")
        process.run(
            [tools.require("npm"), "install", *options, f"{RUNNER.name}@{RUNNER.version}"], env={"PATH": search_path()}
        )


if __name__ == "__main__":
    install()
