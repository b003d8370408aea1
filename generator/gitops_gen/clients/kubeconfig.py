"""Reaches a user's cluster as their kubectl does, with the same client that the rehearsal uses.

A kubeconfig can merge files, run exec plug-ins, impersonate and go through proxies. Rather than read all that, we run
`kubectl proxy`, which adds the credentials. Its socket is in a folder that only the user can enter.
"""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import requests
import urllib3

from gitops_gen.clients import loopback, process, tools
from gitops_gen.clients.kubernetes import Api, Refused
from gitops_gen.errors import UserError

_URL = "http://localhost"  # only a Host header that the proxy accepts
_CONNECT_SECONDS = 60
_NO_PREFERENCES = {"KUBERC": "off"}


class ConnectedCluster(NamedTuple):
    api: Api
    server: str
    """The API server's address in the kubeconfig."""


@contextmanager
def connect(kubeconfig: str | Path | None, context: str | None = None) -> Iterator[ConnectedCluster]:
    """Without either, kubectl's own default applies. Raises UserError unless the cluster answers."""
    kubectl: list[str | Path] = [tools.require("kubectl")]
    if kubeconfig:
        kubectl.append(f"--kubeconfig={kubeconfig}")
    if context:
        kubectl.append(f"--context={context}")
    server = _server_address(kubectl)
    with process.stopping_gently(), tempfile.TemporaryDirectory(prefix="gitops-gen-") as folder:
        socket_file, log = Path(folder, "socket"), Path(folder, "kubectl.log")
        # A server's address has a path where Rancher or a gateway is in front of it.
        command = [*kubectl, "proxy", f"--unix-socket={socket_file}", "--append-server-path"]
        # It keeps our terminal, where an exec plug-in may ask for a PIN.
        with process.serve(command, log=log, env={**os.environ, **_NO_PREFERENCES}, own_session=False) as proxy:
            loopback.wait_until(socket_file.exists, proxy, log)
            session = requests.Session()
            session.trust_env = False  # kubectl obeys HTTPS_PROXY; the way to kubectl must not
            session.mount(_URL, _SocketAdapter(socket_file))
            with session:
                api = Api(_URL, session)
                _check_access(api, server, log)
                yield ConnectedCluster(api, server)


def _server_address(kubectl: process.Command) -> str:
    """Fails if there is no context. kubectl would then try localhost, or the cluster that runs the job."""
    command = [*kubectl, "config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}"]
    try:
        return process.run(command, env=_NO_PREFERENCES).decode()
    except process.ProgramFailed as error:
        cause = (error.stderr.splitlines() or ["no answer"])[-1].removeprefix("error: ")
        raise UserError(
            f"There is no cluster to ask ({cause}). Name a kubeconfig that has a current context."
        ) from None


def _check_access(api: Api, server: str, log: Path) -> None:
    try:
        api.get_path("/api")
    except Refused as refusal:
        if refusal.code == requests.codes.unauthorized:
            cause = "you are not logged in, or your credentials have expired."
        else:
            # What an exec plug-in has to say is only in the log.
            cause = f"{str(refusal).strip()}\n{loopback.last_lines(log, 5)}".strip()
        raise UserError(f"Could not read the cluster at {server}: {cause}") from None


class _SocketAdapter(requests.adapters.HTTPAdapter):
    """Sends every request to one Unix socket."""

    def __init__(self, socket_file: Path) -> None:
        # As kubectl does, wait while the server sheds load. It has not acted on such a request.
        retries = urllib3.Retry(
            total=5, read=False, status_forcelist=[429], allowed_methods=None, raise_on_status=False
        )
        super().__init__(max_retries=retries)

        class Connection(urllib3.connection.HTTPConnection):
            def connect(self) -> None:
                self.sock = socket.socket(socket.AF_UNIX)
                self.sock.settimeout(_CONNECT_SECONDS)
                self.sock.connect(str(socket_file))

        self._pool = urllib3.HTTPConnectionPool("localhost", maxsize=16)
        self._pool.ConnectionCls = Connection

    def get_connection_with_tls_context(self, *_: object, **__: object) -> urllib3.HTTPConnectionPool:
        return self._pool

    def close(self) -> None:
        self._pool.close()
