"""All that a cluster will have: what Git holds, what operators make of that, and what it is said to have already."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from gitops_gen.argocd import destinations
from gitops_gen.argocd.sync_options import SyncOptions
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.references import catalogue
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import find_strings, first_string, get_annotation, get_int, get_list, get_map, get_str
from gitops_gen.kube.objects import Identity, Manifest, dig
from gitops_gen.model.built import Application, Resource

Name = tuple[str, str, str]
"""Kind, namespace and name. The group is left out, as `provided` has none."""
ISSUER_ANNOTATIONS = {"cert-manager.io/cluster-issuer": "ClusterIssuer", "cert-manager.io/issuer": "Issuer"}
_SERVING_CERTIFICATES = tuple(f"service.{stage}.openshift.io/serving-cert-secret-name" for stage in ("alpha", "beta"))
_MOST_REPLICAS = 100
AT_RUN_TIME: Manifest = {}
"""The entry of a CRD that an operator registers once it runs."""


@dataclass(frozen=True)
class Provider:
    """One way in which an object comes to exist. With neither a resource nor an Application, the cluster has it."""

    resource: Resource | None = None
    """The object itself, or the one that an operator makes it from."""
    application: Application | None = None
    entry: Manifest | None = None
    """Set if it is made, to its entry in operators.yaml if it has one."""

    @property
    def is_in_git(self) -> bool:
        return self.resource is not None and self.entry is None

    @property
    def maker(self) -> str:
        return str(self.resource.id) if self.resource else "a chart"


class Inventory:
    def __init__(self, scope: Scope) -> None:
        self.fleet, env = fleets.of(scope), scope.environment
        self.by_name: dict[Name, list[Provider]] = defaultdict(list)
        self._own: dict[tuple[Application, Name], list[Provider]] = defaultdict(list)
        self._definitions: dict[str, list[Provider]] = defaultdict(list)
        self._built_in = catalogue.built_in(env.cluster.distribution if env else None)
        for declared in catalogue.declared(env) if env else ():
            self._add(_parse(declared), Provider())
            self._add(("Namespace", "", _parse(declared)[1]), Provider())
        for application in self.fleet.applications:
            self._add_application(application)
            for resource in application.resources:
                self._add_resource(application, resource)

    def providers(self, target: Identity) -> list[Provider]:
        if self._built_in.match(str(target)):
            return [Provider()]
        # A fragment's objects may have no namespace yet, and `provided` may name a kind without one.
        return self.by_name.get(target[1:]) or self.by_name.get((target.kind, "", target.name), [])

    def providers_seen_by(self, referrer: Resource, target: Identity) -> list[Provider]:
        """Only those that surely share a cluster with the user, so that a contradiction between them is real."""
        application = self.fleet.owner[referrer]
        if not application.manifest and not self.fleet.scope.environment:
            return self._own.get((application, target[1:]), [])
        found = self.providers(target)
        return [
            each for each in found if not each.application or self.fleet.share_a_cluster(application, each.application)
        ]

    def in_git(self, referrer: Resource, target: Identity) -> Resource | None:
        """The object that the user means, if Git holds it. Of several, the last replaces the others."""
        found = [each.resource for each in self.providers_seen_by(referrer, target) if each.resource and each.is_in_git]
        return next((each for each in reversed(found) if each.id.group == target.group), None)

    def namespace(self, name: str) -> list[Provider]:
        return self.providers(Identity("", "Namespace", "", name)) if name else []

    def definitions(self, group: str, kind: str) -> list[Provider]:
        """Where the CRD of a kind comes from, as far as the repository shows."""
        return [*self._definitions.get(f"{group}/{kind}", ()), *self._definitions.get(group, ())]

    def names(self, kind: str, namespace: str) -> list[str]:
        return _names(self).get((kind, namespace), [])

    def _add(self, name: Name, provider: Provider) -> None:
        self.by_name[name].append(provider)
        if provider.application:
            self._own[provider.application, name].append(provider)

    def _add_application(self, application: Application) -> None:
        made, known = Provider(None, application, {}), catalogue.operators()
        if SyncOptions(application.manifest).create_namespace:
            self._add(("Namespace", "", destinations.namespace_of(application.manifest)), made)
        if application.manifest and not application.parent:  # somebody applied it there
            self._add(("Namespace", "", get_str(application.manifest, "metadata", "namespace")), Provider())
        for chart in application.charts:
            unseen = known["charts"].get(chart.name, {}) if chart.defaults is None else {}
            for group in unseen.get("groups", ()):
                self._definitions[group].append(made)
            for group in known["registers"].get(chart.name, ()):
                self._definitions[group].append(Provider(None, application, AT_RUN_TIME))
            for name in unseen.get("objects", ()):
                self._add(_parse(name), made)

    def _add_resource(self, application: Application, resource: Resource) -> None:
        group, kind, _, _ = resource.id
        self._add(resource.id[1:], Provider(resource, application))
        if kind == "CustomResourceDefinition":
            defined = (
                f"{get_str(resource.manifest, 'spec', 'group')}/{get_str(resource.manifest, 'spec', 'names', 'kind')}"
            )
            self._definitions[defined].append(Provider(resource, application))
        for registered in catalogue.operators()["registers"].get(f"{group}/{kind}", ()):
            self._definitions[registered].append(Provider(resource, application, AT_RUN_TIME))
        for name, entry in (*_made_by_table(resource), *_made_otherwise(resource)):
            self._add(name, Provider(resource, application, entry))


@lru_cache(maxsize=1)
def inventory_of(scope: Scope) -> Inventory:
    return Inventory(scope)


@lru_cache(maxsize=1)
def _names(inventory: Inventory) -> dict[tuple[str, str], list[str]]:
    names = defaultdict(list)
    for kind, namespace, name in inventory.by_name:
        names[kind, namespace].append(name)
    return names


def _parse(written: str) -> Name:
    kind, *namespace, name = written.split("/")
    return kind, "".join(namespace), name


def _made_by_table(resource: Resource) -> Iterator[tuple[Name, Manifest]]:
    manifest = resource.manifest
    for entry in catalogue.makes().get(resource.id[:2], ()):
        wanted, unwanted = (dig(manifest, *entry.get(key, "").split(".")) for key in ("when", "unless"))
        if unwanted or ("when" in entry and not wanted):
            continue
        namespace = first_string(manifest, entry.get("namespace", "metadata.namespace"))
        namespace = namespace or entry.get("fallback") or resource.id.namespace
        names = [entry["name"]]
        if field := re.search(r"\{(.+)\}", entry["name"]):
            names = [entry["name"].replace(field[0], value) for _, value in find_strings(manifest, field[1])]
        yield from ((catalogue.target(entry["kind"], namespace, name)[1:], entry) for name in names)


def _made_otherwise(resource: Resource) -> Iterator[tuple[Name, Manifest]]:
    manifest, (_, kind, namespace, name) = resource.manifest, resource.id
    if kind == "Ingress" and any(
        get_annotation(manifest, key) for key in (*ISSUER_ANNOTATIONS, "kubernetes.io/tls-acme")
    ):
        yield from (
            (("Secret", namespace, secret), {}) for _, secret in find_strings(manifest, "spec.tls[].secretName")
        )
    elif kind == "Service":
        secrets = filter(None, (get_annotation(manifest, key) for key in _SERVING_CERTIFICATES))
        yield from ((("Secret", namespace, secret), {}) for secret in secrets)
    elif kind == "StatefulSet":
        for template in get_list(manifest, "spec", "volumeClaimTemplates"):
            for ordinal in range(min(get_int(get_map(manifest, "spec"), "replicas", default=1), _MOST_REPLICAS)):
                yield (
                    ("PersistentVolumeClaim", namespace, f"{get_str(template, 'metadata', 'name')}-{name}-{ordinal}"),
                    {},
                )
