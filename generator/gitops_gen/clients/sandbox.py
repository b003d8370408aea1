"""Runs a command in Linux namespaces of its own, where the only network is a private loopback.

Argo CD's controller listens on every interface whatever its flags say, so it must not see the machine's. The command
is also the first process of a PID namespace: when it ends, the kernel ends all that it started.
"""

import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from gitops_gen.clients import process
from gitops_gen.clients.loopback import HOST
from gitops_gen.errors import UserError

_VARIABLE = "GITOPS_GEN_SANDBOX"
_UNSHARE = ("unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1  # SIOCSIFFLAGS and IFF_UP
_GRACE_SECONDS = 60


def is_inside() -> bool:
    return _VARIABLE in os.environ and os.getpid() == 1


def run(command: process.Command, doors: Sequence[str] = ()) -> int:
    """Returns the command's exit code. Each door is a port on the machine's loopback, which the command may answer."""
    _require_namespaces()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gitops-gen-"))
        # A socket stays in the network that it was made in, whoever inherits it.
        sockets = {name: stack.enter_context(socket.create_server((HOST, 0))).fileno() for name in doors}
        # The pipe closes however we end, even by `kill -9`, and the command takes that as Ctrl-C.
        watched, held = (stack.enter_context(os.fdopen(end, mode)) for end, mode in zip(os.pipe(), "rw", strict=True))
        handed = json.dumps({"lifeline": watched.fileno(), "doors": sockets})
        child = subprocess.Popen(
            [*_UNSHARE, *command],
            stdin=subprocess.DEVNULL,
            env={**os.environ, _VARIABLE: handed, "TMPDIR": folder},
            pass_fds=[watched.fileno(), *sockets.values()],
            start_new_session=True,
        )
        with suppress(KeyboardInterrupt):
            child.wait()
        held.close()
        with suppress(KeyboardInterrupt):  # a second Ctrl-C only hurries the end
            child.wait()
        child.kill()
        code = child.wait()
        return code if code >= 0 else 128 - code  # as a shell reports a signal


def enter() -> dict[str, socket.socket]:
    """What the command calls first. Returns the doors."""
    handed = json.loads(os.environ.pop(_VARIABLE))
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]

    def follow_the_caller() -> None:
        os.read(handed["lifeline"], 1)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(_GRACE_SECONDS)  # the signal may be swallowed, and nobody may be left to send another
        os._exit(128 + signal.SIGINT)

    threading.Thread(target=follow_the_caller, daemon=True).start()
    return {name: socket.socket(fileno=number) for name, number in handed["doors"].items()}


def cover(path: str, replacement: Path) -> None:
    """Shows another file at this path, inside the sandbox only."""
    assert os.getpid() == 1, "only the sandbox has mounts of its own"
    process.run(["mount", "--bind", replacement, path])


def with_folder_at(path: str, folder: Path, command: process.Command) -> process.Command:
    """A command that alone sees the folder at this path."""
    script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", folder, path, *command]


def _require_namespaces() -> None:
    need = "Argo CD listens on every interface, so it is run only in a network namespace"
    for program in ("unshare", "mount"):
        if not shutil.which(program):
            raise UserError(f"{need}. That takes Linux and util-linux's `{program}`, which is not on PATH.")
    try:
        process.run([*_UNSHARE, "true"])
    except process.ProgramFailed as error:
        raise UserError(
            f"{need}, and none can be made here ({error.stderr}). Allow unprivileged user namespaces: see the sysctls "
            "user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns. A container must be privileged."
        ) from None
