"""Real etcd and Kubernetes servers on loopback, with no container engine and no root.

Their defaults are unsafe (every interface, no authorization), so each address and mode is spelt out.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from gitops_gen.clients import loopback, process, tools
from gitops_gen.clients.kubernetes import Api, Refused, Unreachable
from gitops_gen.clients.loopback import HOST
from gitops_gen.kube import yaml
from gitops_gen.rehearsal import credentials
from gitops_gen.rehearsal.credentials import Credentials


@dataclass(frozen=True)
class ControlPlane:
    url: str
    credentials: Credentials
    kubeconfig: Path

    def api(self) -> Api:
        return Api.with_token(self.url, self.credentials.certificate, self.credentials.token)

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])


@contextmanager
def start(
    *,
    controllers: bool = True,
    admission_plugins: Sequence[str] = (),
    service_range: str = "10.96.0.0/16",
    memory_limit: str = "off",
) -> Iterator[ControlPlane]:
    """Runs for the length of the block. Without `controllers`, only etcd and the API server do.

    Near its `memory_limit`, which is Go's GOMEMLIMIT, the API server collects garbage more often.
    """
    # The stack stops the servers in reverse order: the API server hangs if etcd goes first.
    with tempfile.TemporaryDirectory(prefix="gitops-gen-") as temporary, ExitStack() as servers:
        folder = Path(temporary)
        keys = credentials.create(folder)
        etcd_port, peer_port, api_port = loopback.free_ports(3)
        plane = ControlPlane(f"https://{HOST}:{api_port}", keys, folder / "kubeconfig")
        plane.kubeconfig.write_text(kubeconfig(plane.url, keys))

        def launch(program: str, options: list[str], ready: Callable[[], object] = lambda: True) -> None:
            log = folder / f"{program}.log"
            command: process.Command = [tools.require(program), *options]
            # Collecting garbage seldom is quicker, if larger, and only the API server has much to do.
            tuning = {"GOGC": "200", "GOMEMLIMIT": memory_limit} if program == "kube-apiserver" else {}
            server = servers.enter_context(process.serve(command, log=log, env=tuning))
            loopback.wait_until(ready, server, log)

        def answers(path: str) -> bool:
            try:
                return loopback.listens(api_port) and bool(plane.api().get_path(path))
            except (Refused, Unreachable):
                return False

        launch("etcd", _etcd_options(folder, keys, etcd_port, peer_port), lambda: loopback.listens(etcd_port))
        api_options = _api_server_options(plane, etcd_port, api_port, admission_plugins)
        api_options.append(f"--service-cluster-ip-range={service_range}")
        launch("kube-apiserver", api_options, lambda: answers("/readyz") and answers("/api/v1/namespaces/default"))
        if controllers:
            launch("kube-scheduler", _client_options(plane))
            default_account = "/api/v1/namespaces/default/serviceaccounts/default"
            launch("kube-controller-manager", _controller_options(plane, folder), lambda: answers(default_account))
        yield plane


def _etcd_options(folder: Path, keys: Credentials, port: int, peer_port: int) -> list[str]:
    tls = (f"cert-file={keys.certificate}", f"key-file={keys.key}", f"trusted-ca-file={keys.certificate}")
    return [
        f"--data-dir={folder / 'etcd'}",
        "--logger=zap",
        "--unsafe-no-fsync",
        "--experimental-watch-progress-notify-interval=1s",  # this etcd cannot report progress on request
        *(f"--{use}-client-urls=https://{HOST}:{port}" for use in ("listen", "advertise")),
        *(f"--{use}-peer-urls=https://{HOST}:{peer_port}" for use in ("listen", "initial-advertise")),
        f"--initial-cluster=default=https://{HOST}:{peer_port}",
        *(f"--{side}{option}" for side in ("", "peer-") for option in (*tls, "client-cert-auth")),
    ]


def _api_server_options(plane: ControlPlane, etcd_port: int, port: int, plugins: Sequence[str]) -> list[str]:
    keys = plane.credentials
    return [
        f"--etcd-servers=https://{HOST}:{etcd_port}",
        f"--etcd-cafile={keys.certificate}",
        f"--etcd-certfile={keys.certificate}",
        f"--etcd-keyfile={keys.key}",
        f"--secure-port={port}",
        f"--bind-address={HOST}",
        f"--advertise-address={HOST}",
        "--endpoint-reconciler-type=none",
        f"--tls-cert-file={keys.certificate}",
        f"--tls-private-key-file={keys.key}",
        f"--token-auth-file={keys.token_file}",
        "--authorization-mode=RBAC",
        f"--service-account-issuer={plane.url}",
        f"--service-account-key-file={keys.signing_key}",
        f"--service-account-signing-key-file={keys.signing_key}",
        "--allow-privileged=true",
        "--feature-gates=WatchList=false",  # streaming lists need a newer etcd
        "--disable-admission-plugins=TaintNodesByCondition",  # no kubelet would ever lift the taint
        *(f"--enable-admission-plugins={plugin}" for plugin in plugins),
    ]


def _client_options(plane: ControlPlane) -> list[str]:
    kubeconfig = plane.kubeconfig
    return [f"--kubeconfig={kubeconfig}", "--leader-elect=false", "--secure-port=0", f"--bind-address={HOST}"]


def _controller_options(plane: ControlPlane, folder: Path) -> list[str]:
    return [
        *_client_options(plane),
        "--controllers=*,-node-lifecycle-controller",  # simulated nodes send no heartbeat
        f"--root-ca-file={plane.credentials.certificate}",
        f"--service-account-private-key-file={plane.credentials.signing_key}",
        "--pvclaimbinder-sync-period=1s",
        f"--flex-volume-plugin-dir={folder / 'plugins'}",
        "--kube-api-qps=200",
        "--kube-api-burst=300",
    ]


def kubeconfig(url: str, keys: Credentials) -> str:
    name, cluster = "rehearsal", {"server": url, "certificate-authority": str(keys.certificate)}
    return yaml.dump(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": {"token": keys.token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        }
    )
