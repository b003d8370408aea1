"""Keys that are nearly a well-known one. Nothing refuses them, and nothing reads them."""

import difflib
from collections.abc import Iterator
from functools import cache

from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import all_fields
from gitops_gen.kube.objects import FieldPath, Manifest
from gitops_gen.model.findings import Finding

NEAR_MISS = Rule(
    "label-near-miss",
    "warning",
    "The scheduler, an operator or Argo CD looks for the exact key, so a misspelt one silently does nothing.",
    "Correct the spelling.",
    "lint",
)

_NAMES = {
    "app.kubernetes.io": "name instance version component part-of managed-by created-by",
    "kubernetes.io": "hostname arch os metadata.name description change-cause service-name ingress.class",
    "topology.kubernetes.io": "zone region",
    "node.kubernetes.io": "instance-type not-ready unreachable unschedulable",
    "node-role.kubernetes.io": "control-plane master worker",
    "pod-security.kubernetes.io": "enforce enforce-version audit audit-version warn warn-version",
    "storageclass.kubernetes.io": "is-default-class",
    "ingressclass.kubernetes.io": "is-default-class",
    "rbac.authorization.k8s.io": "aggregate-to-admin aggregate-to-edit aggregate-to-view",
    "argocd.argoproj.io": """sync-wave sync-options compare-options hook hook-delete-policy secret-type instance
        manifest-generate-paths""",
    "cert-manager.io": "issuer cluster-issuer inject-ca-from",
    "kueue.x-k8s.io": "queue-name priority-class",
    "k8s.v1.cni.cncf.io": "networks resourceName",
    "nvidia.com": "gpu gpu.present gpu.product gpu.count gpu.memory gpu.family mig.config mig.strategy",
    "prometheus.io": "scrape port path scheme",
    "vault.hashicorp.com": "agent-inject role",
}
_KNOWN = {f"{prefix}/{name}".lower(): f"{prefix}/{name}" for prefix, names in _NAMES.items() for name in names.split()}
_LABEL_MAPS = ("labels", "annotations", "nodeSelector", "matchLabels", "selector", "nodeLabels")
_LISTS_WITH_KEYS = ("matchExpressions", "tolerations")


@check(NEAR_MISS)
def near_misses(scope: Scope) -> Iterator[Finding]:
    for resource in scope.resources:
        if not resource.chart and resource.id.kind != "CustomResourceDefinition":
            for field, key in _label_keys(resource.manifest):
                if meant := _meant(key):
                    yield NEAR_MISS.at(resource, f'nothing known reads the key "{key}". Did you mean "{meant}"?', field)


def _label_keys(manifest: Manifest) -> Iterator[tuple[FieldPath, str]]:
    """Where a label or annotation is set, and where one is selected."""
    for field, value in all_fields(manifest):
        name = field[-1]
        is_selected_key = name == "key" and len(field) > 2 and field[-3] in _LISTS_WITH_KEYS
        if len(field) > 1 and field[-2] in _LABEL_MAPS and isinstance(name, str):
            yield field, name
        elif isinstance(value, str) and (name == "topologyKey" or is_selected_key):
            yield field, value


@cache
def _meant(key: str) -> str | None:
    """At most two letters apart; one in a short name."""
    if key in _KNOWN.values():
        return None
    for candidate in difflib.get_close_matches(key.lower(), _KNOWN, n=1, cutoff=0.85):
        steps = difflib.SequenceMatcher(None, key.lower(), candidate).get_opcodes()
        edits = sum(max(end - start, to - since) for tag, start, end, since, to in steps if tag != "equal")
        name, meant = key.lower().rpartition("/")[2], candidate.rpartition("/")[2]
        if edits <= (1 if len(meant) <= 4 and sorted(name) != sorted(meant) else 2):
            return _KNOWN[candidate]
    return None
