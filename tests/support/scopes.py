"""A scope made of manifests, with no files and no build."""

from gitops_gen.checks.scope import Scope
from gitops_gen.errors import Origin
from gitops_gen.kube import yaml
from gitops_gen.model.built import Application, Build, Resource


def build_of(manifests):
    """Takes a list, or YAML."""
    manifests = yaml.load_all(manifests) if isinstance(manifests, str) else manifests
    origin = Origin("manifests.yaml")
    return Build(None, [Application("test", None, origin, [Resource(each, origin) for each in manifests])])


def scope_of(manifests, version="1.34", **others):
    return Scope(build_of(manifests), version, **others)
