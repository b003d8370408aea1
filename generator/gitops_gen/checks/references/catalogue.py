"""The two tables beside this file: which fields name other objects, and what comes without being in Git."""

import fnmatch
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from gitops_gen.checks.scope import GroupKind, Scope
from gitops_gen.kube import yaml
from gitops_gen.kube.fields import get_str
from gitops_gen.kube.objects import Identity, Manifest
from gitops_gen.kube.scopes import CLUSTER_SCOPED
from gitops_gen.model.site import Environment

_CLUSTER_KINDS = {kind for _, kind in CLUSTER_SCOPED} | {"ClusterSecretStore"}


def group_kind(written: str) -> GroupKind:
    group, _, kind = written.rpartition("/")
    return group, kind


def target(kind: str, namespace: str, name: str) -> Identity:
    """`kind` is `group/Kind`. A cluster-scoped one drops the namespace."""
    group, kind = group_kind(kind)
    return Identity(group, kind, "" if kind in _CLUSTER_KINDS else namespace, name)


@cache
def uses() -> dict[GroupKind, list[Manifest]]:
    return _by_kind(_load("uses.yaml"))


@cache
def makes() -> dict[GroupKind, list[Manifest]]:
    return _by_kind(operators()["makes"])


def operators() -> Any:
    return _load("operators.yaml")


@cache
def built_in(distribution: str | None) -> re.Pattern[str]:
    """Where the distribution is not known, it may be any."""
    patterns = operators()["builtIn"]
    names = patterns if distribution is None else ("kubernetes", distribution)
    return re.compile("|".join(fnmatch.translate(each) for name in names for each in patterns.get(name, ())))


@lru_cache(maxsize=1)
def declared(env: Environment) -> set[str]:
    """The objects that the cluster is said to have."""
    return {each.object for member in (env.host, *env.host.guests) for each in member.prerequisites if each.object}


def knows_group(scope: Scope, group: str) -> bool:
    """Whether we can tell which of its kinds have a namespace."""
    return "." not in group or group in _known_groups(scope)


@lru_cache(maxsize=1)
def _known_groups(scope: Scope) -> set[str]:
    crds = [each.manifest for each in scope.in_cluster("apiextensions.k8s.io", "CustomResourceDefinition")]
    groups = {get_str(crd, "spec", "group") for crd in (*crds, *scope.extra_crds)}
    return groups | {group for group, _ in CLUSTER_SCOPED} | {"argoproj.io", "kubedb.com", "secrets.hashicorp.com"}


@cache
def _load(name: str) -> Any:
    return yaml.load(Path(__file__).with_name(name).read_bytes())


def _by_kind(headings: dict[str, list[Manifest]]) -> dict[GroupKind, list[Manifest]]:
    entries: dict[GroupKind, list[Manifest]] = {}
    for heading, listed in headings.items():
        for kind in heading.split():
            entries.setdefault(group_kind(kind), []).extend(listed)
    return entries
