"""A site in a temporary folder, driven as a user drives it."""

import shutil
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from gitops_gen.cli import main
from gitops_gen.clients import kustomize
from gitops_gen.kube import objects, yaml
from gitops_gen.site import loading

PROJECT = Path(__file__).parents[2]
HEADER = "apiVersion: gitops-gen/v1\nname: test\nrepo: https://git.example.org/hpc/site.git\n"
ONE_ENVIRONMENT = 'environments:\n  prod: {cluster: {version: "1.34"}}\n'


@dataclass
class Repository:
    root: Path

    @classmethod
    def example(cls, root):
        """The input of this project's own site, not yet rendered."""
        for folder in ("apps", "policies"):
            shutil.copytree(PROJECT / folder, root / folder)
        shutil.copy(PROJECT / "site.yaml", root)
        return cls(root)

    def write(self, path, text):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return self

    def site(self, text=""):
        """Writes site.yaml: three lines of header, the text, and the environment `prod` if the text has none."""
        text = textwrap.dedent(text).strip("\n") + "\n"
        return self.write("site.yaml", HEADER + text + ("" if "environments:" in text else ONE_ENVIRONMENT))

    def app(self, name, text):
        """Writes an app.yaml; the app runs in `prod` if the text names no environment."""
        text = textwrap.dedent(text).strip("\n") + "\n"
        return self.write(
            f"apps/{name}/app.yaml", text + ("" if "environments:" in text else "environments: {prod: {}}\n")
        )

    def read(self, path):
        return (self.root / path).read_text()

    def edit(self, path, old, new):
        assert old in self.read(path)
        return self.write(path, self.read(path).replace(old, new, 1).encode())

    def run(self, *arguments, exits=0, **options):
        """Runs a command and checks its exit code; `exits=None` takes any."""
        result = CliRunner().invoke(
            main, ["-C", str(self.root), *map(str, arguments)], catch_exceptions=False, **options
        )
        assert exits in (None, result.exit_code), result.output
        return result

    def problems(self):
        """The lines with which `render` refuses the input."""
        return self.run("render", exits=2).stderr.splitlines()

    def load(self):
        return loading.load(self.root)

    def unit(self, name, env="prod"):
        return self.load().environments[env].units[name]

    def objects(self, name, env="prod"):
        """What the component made for a unit, by `Kind/name`."""
        return by_name(self.unit(name, env).objects)

    def built(self, name, env="prod"):
        """What real kustomize makes of a rendered overlay, by `Kind/name`."""
        return by_name(yaml.load_all(kustomize.build(self.root / "overlays" / env / name)))

    def argo(self, name, env="prod"):
        """The rendered Argo CD objects of a unit, by kind."""
        return {each["kind"]: each for each in yaml.load_all(self.read(f"argocd/{env}/{name}.yaml"))}

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def commit(self, message="change"):
        """Commits everything, starting a Git repository if there is none. Returns the commit."""
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


def thorough(cases):
    """Parameters that only `make thorough` runs."""
    return [pytest.param(case, marks=pytest.mark.thorough) for case in cases]


def by_name(manifests):
    return {"{0.kind}/{0.name}".format(objects.identity(manifest)): manifest for manifest in manifests}
