"""Free ports on this machine, and waiting for or reaching a server that we started on one."""

import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

from gitops_gen.clients.process import Process
from gitops_gen.errors import UserError

HOST = "127.0.0.1"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def listens(port: int, address: str = HOST) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def wait_until(ready: Callable[[], object], server: Process, log: Path, timeout: float = 180) -> None:
    deadline = time.monotonic() + timeout
    while not ready():
        if server.poll() is not None or time.monotonic() > deadline:
            raise UserError(f"{log.stem} did not start. Its last words:\n{last_lines(log, 10)}")
        time.sleep(0.1)


def last_lines(log: Path, count: int) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-count:])


def forward(listener: socket.socket, port: int) -> None:
    """Passes each connection on to a port of loopback, for as long as this process lives."""

    def copy(source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    def join(client: socket.socket) -> None:
        with suppress(OSError), client, socket.create_connection((HOST, port)) as server:
            upstream = Thread(target=copy, args=(client, server), daemon=True)
            upstream.start()
            copy(server, client)
            upstream.join()

    def accept() -> None:
        with suppress(OSError):  # the listener was closed
            while True:
                Thread(target=join, args=(listener.accept()[0],), daemon=True).start()

    Thread(target=accept, daemon=True).start()
