"""The restore Job's real script, kubectl and rights against a real API server. The test plays the operator."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from gitops_gen.clients import tools
from gitops_gen.clients.kubernetes import Api
from gitops_gen.kube import objects, yaml
from gitops_gen.model.units import Unit
from tests.support.jobs import Kubelet
from tests.support.kubectl import Kubectl

DATABASE = "database: {engine: postgres, version: 17.9, backup: {}}"
RESTORING = "{database: {backup: {enabled: false}, restoreFrom: staging}}"
COPIES = "{mergeRequests: {project: a/b}, database: {backup: {enabled: false}, restoreFrom: staging}}"


def session_of(made):
    variables = made["Job/shop-db-restore"]["spec"]["template"]["spec"]["containers"][0]["env"]
    return yaml.load(next(each["value"] for each in variables if each["name"] == "MANIFEST"))


@dataclass
class Restore:
    unit: Unit
    kubelet: Kubelet
    kubectl: Kubectl
    api: Api

    def sessions(self):
        return self.api.every(
            "core.kubestash.com/v1alpha1", "RestoreSession", f"metadata.namespace={self.unit.namespace}"
        )

    def sync(self, tables, outcome=None):
        """Runs the Job over a database with so many tables. A session that it creates ends as `outcome`."""
        engine = (
            f"answers() {{ :; }}; count_contents() {{ {tables if isinstance(tables, str) else f'echo {tables}'}; }}"
        )
        with ThreadPoolExecutor() as pool:
            job = pool.submit(self.kubelet.run, self.unit, "shop-db-restore", {"engine.sh": engine.encode()})
            while outcome and not job.done():
                if any("status" not in session for session in self.sessions()):
                    target = ["restoresessions.core.kubestash.com/shop-db", "-n", self.unit.namespace]
                    patch = json.dumps({"status": {"phase": outcome}})
                    self.kubectl.run("patch", *target, "--subresource=status", "--type=merge", "-p", patch)
                    break
                time.sleep(0.2)
            return job.result()

    def delete(self):
        for session in self.sessions():
            self.api.delete(session)


@pytest.fixture
def restore(site, judge, tmp_path):
    site.shop(DATABASE, "namespace: restores-{env}", f"environments: {{staging: {{}}, demo: {RESTORING}}}")
    unit, kubectl = site.unit("shop", "demo"), judge.plane.kubectl
    judge.accept([session_of(site.objects("shop", "demo"))])
    kubectl.apply(each for each in unit.objects if each["kind"] in ("ServiceAccount", "Role", "RoleBinding"))
    config = yaml.load(kubectl.kubeconfig.read_bytes())
    token = kubectl.run("create", "token", "shop-db-restore", "-n", unit.namespace).decode().strip()
    config["users"][0]["user"] = {"token": token}
    config["contexts"][0]["context"]["namespace"] = unit.namespace
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    secrets = {name: {"password": "unused"} for name in ("shop-db-auth", "shop-db-user")}
    variables = {"KUBECONFIG": str(tmp_path / "kubeconfig"), "KUBECACHEDIR": str(kubectl.cache)}
    kubelet = Kubelet(tmp_path, secrets, variables, [tools.require("kubectl").parent])
    restore = Restore(unit, kubelet, kubectl, judge.plane.api())
    restore.delete()
    return restore


def test_a_finished_restore_never_runs_again(restore):
    assert not [each for each in restore.unit.objects if each["kind"] == "RestoreSession"], "self-heal would remake it"
    assert restore.sync(0, "Succeeded").returncode == 0
    (first,) = restore.sessions()

    assert "nothing is restored" in restore.sync(0).stdout
    assert restore.sessions() == [first]

    restore.delete()
    assert "nothing is restored" in restore.sync(12).stdout
    assert restore.sessions() == []


@pytest.mark.parametrize("count", ["false", "echo"])
def test_a_database_that_cannot_be_counted_is_not_taken_for_empty(restore, count):
    restore.sync(count)
    assert restore.sessions() == []


def test_a_missing_snapshot_fails_the_sync_and_leaves_nothing_waiting(restore):
    restore.kubelet.variables["PATIENCE"] = "0"
    done = restore.sync(0)
    assert (done.returncode, restore.sessions()) == (1, [])
    assert "Has a backup been taken" in done.stderr


def test_a_failed_restore_holds_the_sync_and_is_repeated_only_over_nothing(restore):
    assert "ended as Failed" in restore.sync(0, "Failed").stderr
    (failed,) = restore.sessions()
    assert (restore.sync(5).returncode, restore.sessions()) == (1, [failed])
    assert restore.sync(0, "Succeeded").returncode == 0


def test_stash_restores_from_the_other_namespace(site, judge):
    site.platform(kubedb="{backups: stash}").shop(DATABASE, f"environments: {{staging: {{}}, demo: {RESTORING}}}")
    session = session_of(site.objects("shop", "demo"))
    judge.accept([session])
    assert session["spec"]["repository"] == {"name": "shop-db", "namespace": "shop-staging"}


def test_a_copy_is_granted_the_backups_key_and_nothing_else_of_that_environment(example):
    paths = example.unit("portal", "review").vault.paths
    foreign = {path.path: [key.name for key in keys] for path, keys in paths.items() if path.environment != "review"}
    assert foreign == {"staging/portal/backup": ["RESTIC_PASSWORD"]}
    units = example.load().environments["staging"].units.values()
    keys = {
        key.name
        for unit in units
        if unit.vault
        for path, keys in unit.vault.paths.items()
        for key in keys
        if path.path in foreign
    }
    assert keys == {"RESTIC_PASSWORD"}


@pytest.mark.parametrize(
    ("others", "wanted"),
    [
        ("prod: {}", None),
        (f"demo: {RESTORING}", {"kubernetes.io/metadata.name": ["shop-staging", "shop-demo"]}),
        (f"review: {COPIES}", {"gitops-gen/environment": ["staging", "review"], "gitops-gen/app": ["shop"]}),
    ],
)
def test_backups_are_open_only_to_those_that_restore_them(site, others, wanted):
    site.shop(DATABASE, f"environments: {{staging: {{}}, {others}}}")
    allowed = site.objects("shop", "staging")["BackupStorage/shop-db"]["spec"]["usagePolicy"]["allowedNamespaces"]
    terms = objects.dig(allowed, "selector", "matchExpressions", default=[])
    assert (allowed["from"], {each["key"]: each["values"] for each in terms}) == (
        "Selector" if wanted else "Same",
        wanted or {},
    )


@pytest.mark.parametrize(
    ("environments", "words"),
    [
        ("demo: {database: {restoreFrom: stagin}}", 'Did you mean "staging"'),
        ("prod: {}, demo: {database: {restoreFrom: prod}}", "in another cluster"),
        (f"demo: {RESTORING}", "has no backups in staging"),
        (f"staging: {{database: {{backup: null}}}}, demo: {RESTORING}", "has no backups in staging"),
        (f"staging: {{database: {{name: other}}}}, demo: {RESTORING}", 'another "name"'),
        (f"staging: {{database: {{engine: mysql, version: 8.4.8}}}}, demo: {RESTORING}", 'another "engine"'),
        ("review: {mergeRequests: {project: a/b}}", "review copies have no backups"),
    ],
)
def test_a_restore_that_cannot_work_is_refused(site, environments, words):
    assert words in site.shop(DATABASE, f"environments: {{{environments}}}").problems()[0]


def test_stash_restores_only_into_a_version_that_it_has_a_task_for(site):
    newer = "{database: {version: 18.3, backup: {enabled: false}, restoreFrom: staging}}"
    site.platform(kubedb="{backups: stash}").shop(DATABASE, f"environments: {{staging: {{}}, demo: {newer}}}")
    assert "Stash cannot restore into Postgres 18.3" in site.problems()[0]
