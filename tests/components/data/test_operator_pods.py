"""Pods shaped as KubeDB and KubeStash make them, judged by a real API server with the limit policy."""

import time

import pytest

from gitops_gen.clients.process import ProgramFailed
from gitops_gen.kube import objects, yaml
from gitops_gen.kube.objects import dig
from tests.support.repository import PROJECT

NAMESPACE = "operator-pods"
# KubeDB's init container, server and replication sidecar, from the defaulting code in its API repository.
CONTAINERS = {
    "postgres": ("postgres-init-container", "postgres", "pg-coordinator"),
    "mysql": ("mysql-init", "mysql", "mysql-coordinator"),
    "mariadb": ("mariadb-init", "mariadb", "md-coordinator"),
    "redis": ("redis-init", "redis"),
    "mongodb": ("copy-config", "mongodb", "replication-mode-detector"),
}
KUBEDB_DEFAULTS = {
    "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}, "limits": {"memory": "1Gi"}},
    "securityContext": {
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    },
}


def pod(spec, name="pod"):
    return objects.make("v1", "Pod", name, NAMESPACE, spec=spec)


def database_pod(engine, spec):
    written = {container["name"]: container for container in objects.containers(spec)}
    assert written.keys() <= set(CONTAINERS[engine])
    names = CONTAINERS[engine][: 2 if spec.get("replicas") == 1 else 3]
    made = [{"name": name, "image": "a:1", **KUBEDB_DEFAULTS, **written.get(name, {})} for name in names]
    return {"initContainers": made[:1], "containers": made[1:]}


def helper_pod(pod_settings, container):
    return {
        "securityContext": pod_settings["securityContext"],
        "containers": [{"name": "a", "image": "a:1", **container}],
    }


@pytest.fixture(scope="module")
def admit(api_server):
    policy, binding = yaml.load_all((PROJECT / "policies/limits.yaml").read_bytes())
    policy["metadata"]["name"] = binding["metadata"]["name"] = binding["spec"]["policyName"] = NAMESPACE
    binding["spec"]["matchResources"] = {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": NAMESPACE}}
    }
    namespace = objects.make("v1", "Namespace", NAMESPACE, labels={"pod-security.kubernetes.io/enforce": "restricted"})
    api_server.kubectl.apply([namespace, objects.make("v1", "ServiceAccount", "default", NAMESPACE), policy, binding])

    def admit(specs):
        api_server.kubectl.apply([pod(spec, f"pod-{index}") for index, spec in enumerate(specs)], dry_run=True)

    # KubeDB's own defaults must be refused; that also shows when the policy has taken effect.
    with pytest.raises(ProgramFailed, match="CPU limit"):
        for _ in range(100):
            admit([database_pod("postgres", {})])
            time.sleep(0.2)
    return admit


def test_the_pods_of_every_engine_are_admitted(site, versions, admit):
    cases = [(engine, replicas) for engine in versions for replicas in (1, 3)]
    for engine, replicas in cases:
        settings = f"engine: {engine}, version: {versions[engine]}, replicas: {replicas}"
        site.shop(f"database: {{{settings}, resources: {{requests: {{memory: 3Gi}}}}}}", name=f"{engine}{replicas}")
    units = site.load().environments["prod"].units
    admit(
        database_pod(engine, manifest["spec"])
        for engine, replicas in cases
        for manifest in units[f"{engine}{replicas}"].objects
        if manifest["apiVersion"] == "kubedb.com/v1"
    )


def test_the_arbiter_of_an_even_postgres_is_admitted(site, admit):
    site.shop("database: {engine: postgres, version: 17.9, replicas: 2}")
    resources = site.objects("shop")["Postgres/shop-db"]["spec"]["arbiter"]["resources"]
    requests = {name: amount for name, amount in resources["requests"].items() if name != "storage"}
    container = {"name": "a", "image": "a:1", **KUBEDB_DEFAULTS, "resources": resources | {"requests": requests}}
    admit([{"containers": [container]}])


def test_the_pods_of_backups_and_of_our_own_jobs_are_admitted(site, admit):
    site.shop("database: {engine: postgres, version: 17.9, backup: {}, restoreFrom: prod}")
    made = site.objects("shop")
    session = made["BackupConfiguration/shop-db"]["spec"]["sessions"][0]
    trigger = dig(session, "scheduler", "jobTemplate", "template", "spec")
    runtime = made["BackupStorage/shop-db"]["spec"]["runtimeSettings"]
    stash = site.platform(kubedb="{backups: stash}").objects("shop")["BackupConfiguration/shop-db"]["spec"]
    jobs = [made["Job/shop-db-setup"], made["Job/shop-db-restore"], site.objects("shop-backups")["Job/shop-backups"]]
    admit(
        [
            helper_pod(
                trigger, {"resources": trigger["resources"], "securityContext": trigger["containerSecurityContext"]}
            ),
            helper_pod(session["addon"]["jobTemplate"]["spec"], session["addon"]["containerRuntimeSettings"]),
            helper_pod(runtime["pod"], runtime["container"]),
            helper_pod(stash["runtimeSettings"]["pod"], stash["runtimeSettings"]["container"]),
            *(job["spec"]["template"]["spec"] | {"serviceAccountName": "default"} for job in jobs),
        ]
    )
