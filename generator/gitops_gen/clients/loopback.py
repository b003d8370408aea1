"""Free ports on this machine, and waiting for a server that we started on one."""

import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from gitops_gen.clients.process import Process
from gitops_gen.errors import UserError

HOST = "127.0.0.1"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def wait_until(ready: Callable[[], object], server: Process, log: Path, timeout: float = 180) -> None:
    deadline = time.monotonic() + timeout
    while not ready():
        if server.poll() is not None or time.monotonic() > deadline:
            last_lines = "\n".join(log.read_text(errors="replace").splitlines()[-10:])
            raise UserError(f"{log.stem} did not start. Its last words:\n{last_lines}")
        time.sleep(0.1)
