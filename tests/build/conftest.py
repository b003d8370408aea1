import pytest

from gitops_gen.build.builder import Builder
from gitops_gen.kube import yaml

URL = "https://git.example.org/hpc/site.git"


class Sources:
    """A repository whose environment `prod` has a root Application over `argocd/prod`."""

    def __init__(self, repo):
        self.repo, self.write = repo, repo.write
        self.application("root", path="argocd/prod")

    def config(self, file, name="settings", **data):
        return self.write(
            file, yaml.dump({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})
        )

    def spec(self, *sources, namespace="web"):
        listed = [{"repoURL": URL} | source for source in sources]
        return {"project": "web", "sources": listed, "destination": {"name": "in-cluster", "namespace": namespace}}

    def argo(self, kind, name, spec, folder="argocd/prod"):
        head = {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name, "namespace": "argocd"}}
        self.write(f"{folder}/{name}.yaml", yaml.dump(head | {"spec": spec}))

    def application(self, name, *sources, folder="argocd/prod", **source):
        self.argo("Application", name, self.spec(*sources or [source]), folder)

    def build(self, changed=None, **options):
        return Builder(self.repo.root, **options).environment("prod", changed=changed)

    def objects(self, **options):
        """By `Kind/namespace/name`, without Argo CD's own. The build must have no fault."""
        build = self.build(**options)
        assert (build.faults.findings, build.faults.unchecked) == ([], [])
        return {str(each.id): each for each in build.resources if each.id.group != "argoproj.io"}

    def faults(self):
        faults = self.build().faults
        return [f"{each.origin}: {each.message}" for each in faults.findings] + [
            each.reason for each in faults.unchecked
        ]


@pytest.fixture
def sources(repo):
    return Sources(repo)
