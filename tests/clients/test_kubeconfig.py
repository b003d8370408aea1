"""A user's kubeconfig means what it means to kubectl."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gitops_gen.clients.kubeconfig import connect
from gitops_gen.errors import UserError
from gitops_gen.kube import objects, yaml
from gitops_gen.workflows.drift_queries import LiveCluster

DEFAULT = objects.make("v1", "Namespace", "default")


@pytest.fixture
def with_user(api_server, tmp_path):
    """A kubeconfig whose context `other`, which is not the current one, has this user."""

    def write(user):
        config = yaml.load(api_server.kubeconfig.read_text())
        config["users"].append({"name": "other", "user": user})
        config["contexts"].append({"name": "other", "context": config["contexts"][0]["context"] | {"user": "other"}})
        (tmp_path / "config").write_text(yaml.dump(config))
        return tmp_path / "config"

    return write


def plug_in(script):
    options = {"command": "sh", "args": ["-c", script], "interactiveMode": "IfAvailable"}
    return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", **options}}


def test_an_exec_plug_in_logs_in(api_server, with_user):
    status = {"token": api_server.credentials.token}
    credential = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}
    with connect(with_user(plug_in(f"echo '{json.dumps(credential)}'")), "other") as cluster:
        assert cluster.server == api_server.url
        assert cluster.api.get(DEFAULT)["metadata"]["name"] == "default"


def test_a_plug_in_that_fails_is_heard(with_user):
    config = with_user(plug_in("echo Please sign in again >&2; exit 1"))
    with pytest.raises(UserError, match="Please sign in again"), connect(config, "other"):
        pass


def test_missing_rights_are_told_from_an_object_that_admission_rejects(api_server, with_user):
    namespace = objects.make(
        "v1", "Namespace", "kubeconfig", labels={"pod-security.kubernetes.io/enforce": "restricted"}
    )
    api_server.api().apply(namespace)
    pod = objects.make("v1", "Pod", "root", "kubeconfig", spec={"containers": [{"name": "a", "image": "a"}]})
    config, only_the_pod = with_user({"token": api_server.credentials.token, "as": "nobody"}), {objects.identity(pod)}
    with connect(config) as cluster:
        as_admin = LiveCluster(cluster.api).predict([pod])
    with connect(config, "other") as cluster:
        as_nobody = LiveCluster(cluster.api).predict([pod])
    assert "is forbidden" in as_admin.errors[objects.identity(pod)]
    assert (as_admin.rejected, as_admin.forbidden) == (only_the_pod, set())
    assert (as_nobody.rejected, as_nobody.forbidden) == (set(), only_the_pod)


def test_a_busy_server_below_a_path_is_reached(tmp_path):
    asked = []

    class Gateway(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(429 if len(asked) == 1 else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Gateway) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        config = {
            "clusters": [{"name": "a", "cluster": {"server": f"http://127.0.0.1:{server.server_port}/clusters/a"}}],
            "contexts": [{"name": "a", "context": {"cluster": "a"}}],
            "current-context": "a",
        }
        (tmp_path / "config").write_text(yaml.dump(config))
        with connect(tmp_path / "config"):
            server.shutdown()
    assert asked == ["/clusters/a/api"] * 2
