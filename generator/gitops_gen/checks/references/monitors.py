"""A monitor that Prometheus does not select, or that names no port, raises no error: the metrics are just not there."""

from collections import defaultdict
from collections.abc import Iterator

from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import find_strings, get_labels, get_map, get_strings
from gitops_gen.kube.objects import dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

IDLE = Rule(
    "idle-monitor",
    "warning",
    "Prometheus reads only the monitors and rules that its selectors match, and finds a Service's port by its name.",
    "Add the label that Prometheus selects, and name a port of the Service.",
)
_GROUP = "monitoring.coreos.com"
_SELECTED_BY = {
    "PodMonitor": "podMonitorSelector",
    "Probe": "probeSelector",
    "PrometheusRule": "ruleSelector",
    "ServiceMonitor": "serviceMonitorSelector",
}


@check(IDLE)
def monitors(scope: Scope) -> Iterator[Finding]:
    servers = [] if scope.fragment else scope.in_cluster(_GROUP, "Prometheus")
    for kind, key in _SELECTED_BY.items():
        wanted = [dig(server.manifest, "spec", key) for server in servers]
        for monitor in scope.judged(_GROUP, kind) if wanted else ():
            if not any(each is not None and selectors.matches(each, get_labels(monitor.manifest)) for each in wanted):
                pairs = ", ".join(f"{name}: {value}" for name, value in get_map(wanted[0], "matchLabels").items())
                remedy = f"Label it {pairs}." if pairs else f"Set {key} on {servers[0].id}."
                yield IDLE.at(monitor, f"no Prometheus selects it. {remedy}", ("metadata", "labels"))
    services: dict[str, list[Resource]] = defaultdict(list)
    for service in scope.in_cluster("", "Service"):
        services[service.id.namespace].append(service)
    for monitor in (each for each in scope.judged(_GROUP, "ServiceMonitor") if not each.chart):
        yield from _ports(scope, monitor, services)


def _ports(scope: Scope, monitor: Resource, services: dict[str, list[Resource]]) -> Iterator[Finding]:
    fleet, spec = fleets.of(scope), get_map(monitor.manifest, "spec")
    namespaces = get_strings(spec, "namespaceSelector", "matchNames") or [monitor.id.namespace]
    names = {
        port
        for namespace in (list(services) if dig(spec, "namespaceSelector", "any") else namespaces)
        for service in services.get(namespace, ())
        if selectors.matches(spec.get("selector"), get_labels(service.manifest))
        and fleet.share_a_cluster(fleet.owner[monitor], fleet.owner[service])
        for port in ("", *(name for _, name in find_strings(service.manifest, "spec.ports[].name")))
    }
    for at, port in find_strings(spec, "endpoints[].port", ("spec",)) if names else ():
        if port not in names:
            remedy = suggest(port, names - {""}, "Name the port in the Service.")
            yield IDLE.at(monitor, f'no Service that it selects has a port named "{port}". {remedy}', at)
