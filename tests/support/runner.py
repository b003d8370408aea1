"""gitlab-ci-local, which runs a pipeline with no GitLab. `python -m tests.support.runner` installs it."""

import os

from gitops_gen.clients import process, tools

RUNNER = tools.Package("gitlab-ci-local", "4.75.1", ("gitlab-ci-local",))


def search_path(*first):
    folders = [
        *first,
        *(package.prefix / "bin" for package in (RUNNER, tools.PACKAGES["node"], tools.PACKAGES["rsync"])),
    ]
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def install():
    if not RUNNER.installed:
        options = ("--global", f"--prefix={RUNNER.prefix}", "--ignore-scripts", "--no-audit", "--no-fund")
        process.run(
            [tools.require("npm"), "install", *options, f"{RUNNER.name}@{RUNNER.version}"], env={"PATH": search_path()}
        )


if __name__ == "__main__":
    install()
