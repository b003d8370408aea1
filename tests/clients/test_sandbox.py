import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from gitops_gen.clients import loopback, tools
from tests.support.waiting import eventually

# It runs itself in a sandbox. There it leaves a process behind that holds a lock, and serves until told to exit.
SCRIPT = """
import fcntl, socket, subprocess, sys
from gitops_gen.clients import loopback, process, sandbox

with process.stopping_gently():
    if not sandbox.is_inside():
        sys.exit(sandbox.run([sys.executable, *sys.argv], ["door"]))
    door, port = sandbox.enter()["door"], int(sys.argv[2])
    assert not loopback.listens(int(sys.argv[3]))
    fcntl.flock(lock := open(sys.argv[1], "w"), fcntl.LOCK_EX)
    subprocess.Popen(["sleep", "120"], pass_fds=[lock.fileno()], start_new_session=True)
    server = socket.create_server(("0.0.0.0", port))
    loopback.forward(door, port)
    print(door.getsockname()[1], flush=True)
    try:
        client = server.accept()[0]
        client.sendall(b"inside")
        sys.exit(int(client.recv(1)))
    except KeyboardInterrupt:
        sys.exit(9)
"""


class Sandboxed:
    def __init__(self, folder, port_outside):
        (script := folder / "script.py").write_text(SCRIPT)
        self.lock, (self.port,) = folder / "lock", loopback.free_ports(1)
        command = [sys.executable, script, self.lock, str(self.port), str(port_outside)]
        self.caller = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(folder)})
        self.door = int(self.caller.stdout.readline())

    def has_ended(self):
        with self.lock.open() as lock, suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False

    @contextmanager
    def through_the_door(self):
        with socket.create_connection((loopback.HOST, self.door), timeout=30) as connection:
            yield connection


@pytest.fixture(scope="module")
def _namespaces():
    probe = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("this machine makes no user namespaces")


@pytest.fixture
def sandboxed(_namespaces, tmp_path):
    with socket.create_server((loopback.HOST, 0)) as outside:
        running = Sandboxed(tmp_path, outside.getsockname()[1])
    with running.caller:
        assert not running.has_ended()
        yield running
        running.caller.kill()


def test_a_server_on_every_interface_is_reached_only_through_a_door(sandboxed):
    assert not loopback.listens(sandboxed.port)
    with sandboxed.through_the_door() as connection:
        assert connection.recv(6) == b"inside"


def test_the_exit_code_comes_out_and_no_process_stays(sandboxed):
    with sandboxed.through_the_door() as connection:
        connection.sendall(b"7")
        assert sandboxed.caller.wait(30) == 7
    assert sandboxed.has_ended()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_an_interrupted_caller_lets_the_command_tidy_up(sandboxed, sent):
    sandboxed.caller.send_signal(sent)
    assert sandboxed.caller.wait(30) == 9
    assert sandboxed.has_ended()


def test_no_process_outlives_a_killed_caller(sandboxed):
    sandboxed.caller.kill()
    assert eventually(sandboxed.has_ended)


def path_with(folder, *programs, **scripts):
    for name in programs:
        (folder / name).symlink_to(shutil.which(name))
    for name, text in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    return {"PATH": str(folder)}


def test_a_machine_without_unshare_is_refused(repo, tmp_path):
    said = repo.site().run("rehearse", "prod", "--argocd", env=path_with(tmp_path, "git"), exits=2).stderr
    assert "`unshare`, which is not on PATH" in said


def test_a_machine_that_forbids_namespaces_is_refused_with_the_remedy(repo, tmp_path):
    path = path_with(tmp_path, "git", mount="", unshare="echo 'unshare: Operation not permitted' >&2; exit 1")
    said = repo.site().run("rehearse", "prod", "--argocd", env=path, exits=2).stderr
    assert "none can be made here (unshare: Operation not permitted)" in said
    assert "user.max_user_namespaces" in said


def test_a_missing_argocd_is_named_with_the_command_that_installs_it(_namespaces, repo, tmp_path, capfd):
    repo.site("platform: {argocd: {}}").run("render")
    (installed := tmp_path / "tools").mkdir()
    for package in tools.PACKAGES.values():
        if package.installed:
            (installed / package.prefix.name).symlink_to(package.prefix)
    env = path_with(tmp_path, "git", "unshare", "mount", "true", **{"redis-server": "exit 1"})
    repo.run("rehearse", "prod", "--argocd", env=env | {tools.VARIABLE: str(installed)}, exits=2)
    said = capfd.readouterr().err
    assert said.startswith("argocd ")
    assert said.endswith("is not installed. Run `gitops-gen tools install argocd`, or put it on PATH.\n")
