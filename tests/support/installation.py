"""Fresh Python environments outside the checkout, with no network.

The declared dependencies are linked in from the tests' own environment, so one that is not declared is missing.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from tests.support.repository import PROJECT, Repository

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_COMPILE": "0"}  # pip reads 0 as "leave it out"


def source_repository(folder):
    """What a commit of the work tree would hold of the tool, as a Git repository."""
    shutil.copytree(PROJECT / "generator", folder / "generator", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, folder)
    Repository(folder).commit()
    return folder


def build_wheel(source):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "--target=wheel"], cwd=source, check=True, capture_output=True
    )
    return next(source.glob("dist/*.whl"))


def environment(folder, *more):
    """Returns its folder of programs. It has pip, the tool's dependencies and `more`, but not the tool."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    wanted = ["pip", *project["dependencies"], *project["optional-dependencies"]["tools"], *more]
    for text in wanted:
        requirement = Requirement(text)
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        found = metadata.distribution(requirement.name)
        new = {
            top
            for file in found.files
            if (top := file.parts[0]) not in ("..", "__pycache__") and not (packages / top).exists()
        }
        for top in new:
            (packages / top).symlink_to(found.locate_file(top))
        wanted += (found.requires or []) if new else []
    return folder / "bin"


def run(command, folder, exits=0, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "COV_"))}
    done = subprocess.run(
        command,
        cwd=folder,
        env=inherited | OFFLINE | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert exits in (None, done.returncode), done.stdout
    return done.stdout
