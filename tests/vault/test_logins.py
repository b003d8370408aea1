"""Tokens of a real API server at a real Vault, with everything taken from the rendered manifests."""

import re

import pytest
from hvac.exceptions import Forbidden

from gitops_gen.kube import objects

NEEDED = ("Namespace", "ServiceAccount")


def prepare(example, live_cluster, env):
    """Day one as far as Vault is concerned. Returns the built objects of the units that have secrets."""
    units = example.load().environments[env].units
    built = {name: example.built(name, env) for name, unit in units.items() if unit.vault or name == "vault"}
    wanted = [
        manifest
        for name, manifests in built.items()
        for manifest in manifests.values()
        if name == "vault" or manifest["kind"] in NEEDED
    ]
    namespaces = {objects.identity(manifest).namespace for manifest in wanted} - {""}
    live_cluster.kubectl.apply([*(objects.make("v1", "Namespace", name) for name in namespaces), *wanted])
    live_cluster.kubectl.run(
        "wait", "--for=jsonpath={.data.token}", "secret/vault-reviewer", "-nvault-secrets-operator"
    )
    output = example.run("vault", "apply", env, "--kubeconfig", live_cluster.kubectl.kubeconfig).output
    for command in re.findall(r"`gitops-gen (vault put [^`]+)`", output):
        example.run(*command.split(), input="provided")
    return built


def log_in(vault, live_cluster, auth, *, namespace=None, account=None, audience=None):
    login = auth["spec"]["kubernetes"]
    namespace, account = namespace or auth["metadata"]["namespace"], account or login["serviceAccount"]
    token = live_cluster.kubectl.run(
        "create", "token", account, "-n", namespace, "--audience", audience or login["audiences"][0]
    )
    pod = vault.client()
    pod.auth.kubernetes.login(login["role"], token.decode().strip(), mount_point=auth["spec"]["mount"])
    return pod


def keys_of(secret):
    transformation = secret["spec"]["destination"]["transformation"]
    included = [pattern.strip("^$").replace("\\", "") for pattern in transformation.get("includes", [])]
    return {*included, *re.findall(r'get \.Secrets \\?"([\w.-]+)', str(transformation.get("templates")))}


def test_each_account_of_the_example_reads_its_secrets_and_no_others(example, vault, live_cluster):
    example.run("render")
    units = {
        (env, name): manifests
        for env in ("prod", "staging", "review")
        for name, manifests in prepare(example, live_cluster, env).items()
    }
    secrets = {
        unit: [each for each in manifests.values() if each["kind"] == "VaultStaticSecret"]
        for unit, manifests in units.items()
    }
    everything = {"{mount}/data/{path}".format(**each["spec"]) for own in secrets.values() for each in own}
    read = {}
    for unit, own in secrets.items():
        for secret in own:
            pod = log_in(vault, live_cluster, units[unit][f"VaultAuth/{secret['spec']['vaultAuthRef']}"])
            path = "{mount}/data/{path}".format(**secret["spec"])
            assert keys_of(secret) and keys_of(secret) <= pod.read(path)["data"]["data"].keys()
            read.setdefault(unit, set()).add(path)
        for path in everything - read[unit] if own else ():
            with pytest.raises(Forbidden):
                pod.read(path)

    assert {"secret/data/prod/portal", "secret/data/prod/storage"} <= everything
    assert all(path.startswith("secret/data/prod/portal") for path in read["prod", "portal"])
    foreign = {path for path in read["review", "portal"] if not path.startswith("secret/data/review/portal")}
    assert all(re.fullmatch(r"secret/data/staging/portal/backup.*", path) for path in foreign)
    for env in ("prod", "staging", "review"):
        assert "no changes" in example.run("vault", "plan", env, "--kubeconfig", live_cluster.kubectl.kubeconfig).output
    assert "warning    No pod" not in example.run("vault", "audit").output

    # The copies' role takes any copy, and nobody else.
    auth = units["review", "portal"]["VaultAuth/portal"]
    accounts = [objects.make("v1", "ServiceAccount", name, "portal-review-17") for name in ("portal", "other")]
    live_cluster.kubectl.apply([objects.make("v1", "Namespace", "portal-review-17"), *accounts])
    assert log_in(vault, live_cluster, auth, namespace="portal-review-17").read("secret/data/review/portal")
    for wrong in ({"namespace": "portal-staging"}, {"account": "other"}, {"audience": live_cluster.url}):
        with pytest.raises(Forbidden):
            log_in(vault, live_cluster, auth, **{"namespace": "portal-review-17"} | wrong)
