"""cert-manager's HTTP-01 solver, in a site and in a repository that somebody wrote by hand."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.repository import PROJECT

RULE = "acme-solver-refused"
EXAMPLE = (Path(__file__).parent / "examples" / RULE / "failing.yaml").read_text()
ISSUER, RANGE, INGRESS = EXAMPLE.split("---\n")[1:]
RESTRICTED = """{apiVersion: v1, kind: Namespace,
  metadata: {name: web, labels: {pod-security.kubernetes.io/enforce: restricted}}}"""
CERTIFICATE = """{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web},
  spec: {secretName: web, dnsNames: [web.example.org], issuerRef: {kind: ClusterIssuer, name: acme}}}"""
CONTROLLER = """{apiVersion: apps/v1, kind: Deployment, metadata: {name: cert-manager, namespace: cert-manager},
  spec: {template: {spec: {containers: [{args: [--acme-http01-solver-resource-limits-cpu, 20m]}]}}}}"""
BY_DNS = ISSUER + "    - {dns01: {}, selector: {dnsZones: [example.org]}}\n"


def quota(hard):
    return f"{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{{hard}}}}}}}"


def network_policy(rules):
    spec = f"{{podSelector: {{}}, ingress: [{rules}]}}"
    return f"{{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {{name: closed}}, spec: {spec}}}"


def issuer(settings):
    return ISSUER.replace("ingress: {}", f"ingress: {{{settings}}}")


def severities(repo, *arguments):
    report = json.loads(repo.run("validate", *arguments, "--format=json", exits=None).stdout)
    assert "a bug" not in str(report["unchecked"])
    return [each["severity"] for each in report["findings"] if each["rule"] == RULE]


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([ISSUER, RANGE, CERTIFICATE], ["error"]),
        ([RANGE, INGRESS], ["warning"]),
        ([BY_DNS, RANGE, INGRESS], []),
        ([BY_DNS, RANGE, INGRESS.replace("web.example.org", "web.example.com")], ["error"]),
        ([ISSUER, RANGE, INGRESS, CONTROLLER], []),
        ([ISSUER, INGRESS, quota("services.nodeports: 0")], ["error"]),
        ([issuer("serviceType: ClusterIP"), INGRESS, quota("services.nodeports: 0")], []),
        ([ISSUER, INGRESS, quota("limits.memory: 32Mi")], ["error"]),
        ([ISSUER, INGRESS, RESTRICTED], []),
        ([issuer("podTemplate: {spec: {securityContext: {runAsUser: 5}}}"), INGRESS, RESTRICTED], ["error"]),
        ([ISSUER, INGRESS, network_policy("{ports: [{port: 80}]}")], ["warning"]),
        ([ISSUER, INGRESS, network_policy("{from: [{namespaceSelector: {}}]}")], []),
    ],
)
def test_by_hand(repo, documents, expected):
    repo.write("all.yaml", "\n---\n".join(documents).encode())
    assert severities(repo, "--path=all.yaml", "-n", "web") == expected


@pytest.mark.parametrize(
    ("cert_manager", "has_exception", "expected"),
    [("{}", False, []), ("{managed: false}", True, []), ("{managed: false}", False, ["warning"])],
)
def test_in_a_site_whose_policy_may_be_older(repo, cert_manager, has_exception, expected):
    repo.site(f"""
        platform: {{ingress: {{issuer: acme}}, cert-manager: {cert_manager}}}
        environments: {{prod: {{cluster: {{version: "1.34"}}}}, review: {{runsOn: prod}}}}
    """)
    repo.app(
        "web",
        """
        image: registry.example.org/web
        tag: "1"
        workloads: {web: {port: 80, host: "r{mr}.example.org"}}
        environments: {review: {mergeRequests: {project: hpc/web}}}
        """,
    )
    shutil.copytree(PROJECT / "policies", repo.root / "policies")
    if not has_exception:
        repo.edit("policies/limits.yaml", " || variables.isSolver", "")
    repo.run("render")
    assert severities(repo, "review") == expected


def test_in_a_project_only_the_solvers_port_is_open_to_all(repo):
    made = repo.site("platform: {ingress: {issuer: acme}}\nprojects: {p: {}}").objects("p")
    spec = made["NetworkPolicy/acme-solver"]["spec"]
    assert spec["podSelector"] == {"matchLabels": {"acme.cert-manager.io/http01-solver": "true"}}
    assert spec["ingress"] == [{"ports": [{"port": 8089, "protocol": "TCP"}]}]
