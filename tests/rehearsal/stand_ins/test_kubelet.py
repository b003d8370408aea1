import base64
import json
import shutil
import subprocess

import pytest

from gitops_gen.clients import loopback
from gitops_gen.rehearsal.stand_ins import catalogue
from gitops_gen.rehearsal.stand_ins.context import uid
from tests.support.waiting import eventually

ONCE = "restartPolicy: Never"
FROM_SECRET = "env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]"


@pytest.fixture
def runs(machine, namespace):
    """Returns what each real program was given, of the pods whose names start so."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this machine makes no user namespaces")
    return lambda name: [json.loads(file.read_text()) for file in machine.folder.glob(f"{name}*/given.json")]


def test_a_pod_waits_for_its_secret_and_then_for_the_key(namespace):
    pod = namespace.pod("web", FROM_SECRET)
    namespace.pod_says(pod, 'the Secret "db" does not exist')
    namespace.apply("v1", "Secret", "db", "stringData: {user: a}")
    assert namespace.pod_says(pod, 'has no key "password"')["reason"] == "CreateContainerConfigError"
    namespace.apply("v1", "Secret", "db", "stringData: {password: a}")
    assert namespace.becomes_ready(pod)


def test_only_a_volume_that_is_mounted_and_required_holds_a_pod_up(namespace):
    volumes = "volumes: [{name: a, configMap: {name: a}}, {name: b, secret: {secretName: b, optional: true}}]"
    needy, content = (namespace.pod(name, f"volumeMounts: [{{name: {name}, mountPath: /x}}]", volumes) for name in "ab")
    namespace.pod_says(needy, 'the ConfigMap "a" does not exist')
    assert namespace.becomes_ready(content)


def test_a_provided_secret_has_every_key(namespace):
    namespace.ctx.provided.add(f"Secret/{namespace.name}/db")
    assert namespace.becomes_ready(namespace.pod("web", FROM_SECRET))


def test_images_that_are_missing_or_fail(namespace):
    namespace.ctx.missing_images.append("*:missing")
    namespace.ctx.failing_images.append("*:broken")
    missing, crashing = namespace.pod("a", image="web:missing"), namespace.pod("b", image="web:broken")
    failing, ending = namespace.pod("c", spec=ONCE, image="web:broken"), namespace.pod("d", spec=ONCE)
    assert namespace.pod_says(missing, "cannot be pulled")["reason"] == "ImagePullBackOff"
    assert namespace.pod_says(crashing, "exits with an error")["reason"] == "CrashLoopBackOff"
    assert namespace.pod_says(failing, "exits with an error")["exitCode"] == 1
    assert namespace.pod_says(ending, "Completed")["exitCode"] == 0
    assert [namespace.status(pod, "phase") for pod in (missing, failing, ending)] == ["Pending", "Failed", "Succeeded"]


def test_a_hook_fails_until_its_crd_is_there(namespace):
    hook = {"container": "command: [/keep-ncp]", "spec": ONCE, "image": "example.org/network-operator:1"}
    namespace.pod_says(namespace.pod("early", **hook), "needs the CRD nicclusterpolicies.mellanox.com")
    namespace.add_crd("mellanox.com/v1alpha1", "NicClusterPolicy", "nicclusterpolicies")
    eventually(lambda: namespace.ctx.cluster.has_crd("nicclusterpolicies.mellanox.com"))
    assert namespace.pod_says(namespace.pod("late", **hook), "Completed")["exitCode"] == 0


def test_a_real_program_gets_the_arguments_variables_files_and_token_of_its_pod(namespace, runs):
    namespace.apply("v1", "ServiceAccount", "keeper")
    namespace.apply("v1", "Secret", "db", "stringData: {password: word}")
    container = f"""command: [/bin/hook], args: ['--said=$(PASSWORD)', --file=/etc/db/password], {FROM_SECRET},
        volumeMounts: [{{name: db, mountPath: /etc/db}}]"""
    spec = f"{ONCE}, serviceAccountName: keeper, volumes: [{{name: db, secret: {{secretName: db}}}}]"
    namespace.pod_says(namespace.pod("given", container, spec, "a-hook:1"), "Completed")

    (given,) = runs("given")
    assert (given["options"]["said"], given["env"]["PASSWORD"], given["file"]) == ("word", "word", "word")
    assert "PYTEST_CURRENT_TEST" not in given["env"]
    claims = json.loads(base64.urlsafe_b64decode(given["token"].split(".")[1] + "=="))
    assert claims["sub"] == f"system:serviceaccount:{namespace.name}:keeper"
    assert "a hook" in namespace.ctx.real


@pytest.mark.usefixtures("runs")
def test_a_real_program_that_fails_has_the_last_word(namespace):
    pod = namespace.pod("failing", "command: [hook, --fail=forbidden]", ONCE, "a-hook:1")
    assert namespace.pod_says(pod, "exited")["message"] == "a-hook exited with 1: forbidden"


def test_replicas_share_one_process_which_outlives_all_but_the_last(namespace, runs):
    port = catalogue.look_up({"image": "a-server"}).port
    pods = {name: namespace.pod(name, image="a-server:1") for name in ("replica-a", "replica-b")}
    assert all(map(namespace.becomes_ready, pods.values()))
    assert (len(runs("replica-a")), len(runs("replica-b"))) == (1, 0)

    namespace.ctx.api.delete(pods["replica-a"])
    eventually(lambda: loopback.listens(port) and runs("replica-b"))
    namespace.ctx.api.delete(pods["replica-b"])
    eventually(lambda: not loopback.listens(port))


@pytest.mark.parametrize(
    ("image", "container", "spec", "end"),
    [
        ("a-server:1", "args: [--uninstall]", ONCE, "Completed"),
        ("redis:8", "args: [--save, '']", "", "running"),
        ("example.org/argocd:3", "command: [argocd, app, sync]", ONCE, "Completed"),
    ],
)
def test_no_real_program_runs_for_another_use_of_its_image(namespace, image, container, spec, end):
    namespace.pod_says(pod := namespace.pod("other", container, spec, image), end)
    assert uid(pod) not in namespace.ctx.real_pods
    assert not namespace.ctx.stood_in & {"a server", "Redis"}


def test_argo_cds_own_hook_is_real(namespace, runs):
    labels = {"app.kubernetes.io/part-of": "argocd"}
    pod = namespace.pod("argo", "command: [argocd, --admin]", ONCE, "example.org/argocd:3", labels=labels)
    namespace.pod_says(pod, "Completed")
    assert [given["options"] for given in runs("argo")] == [{"admin": ""}]
