"""Runs the scripts of a database's Jobs against real servers on loopback: `make try-databases`.

The servers are too large to pin, so each is taken from PATH with its client, and skipped if it is not there.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from gitops_gen.clients import loopback, process
from tests.support.jobs import Kubelet
from tests.support.repository import Repository

SUPERUSER_PASSWORD = "of-the-superuser"
HOST = loopback.HOST
# The servers refuse to run as root.
UNPRIVILEGED = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.getuid() == 0 else []


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777 if UNPRIVILEGED else 0o700)
        yield Path(name)


def initialise(folder, *command):
    process.run([*UNPRIVILEGED, *command], cwd=folder)


def postgres(folder, port):
    (folder / "password").write_text(SUPERUSER_PASSWORD)
    initialise(folder, "initdb", "-D", folder / "data", "-U", "postgres", "-A", "md5", "--pwfile", folder / "password")
    return ["postgres", "-D", folder / "data", "-h", HOST, "-p", str(port), "-k", ""]


def _mysql_options(folder, port):
    (folder / "init.sql").write_text(
        f"CREATE USER IF NOT EXISTS root@'{HOST}';\nALTER USER root@'{HOST}' IDENTIFIED BY '{SUPERUSER_PASSWORD}';\n"
        f"GRANT ALL ON *.* TO root@'{HOST}' WITH GRANT OPTION;\n"
    )
    files = [f"--datadir={folder}/data", f"--socket={folder}/socket", f"--init-file={folder}/init.sql"]
    return ["--no-defaults", *files, f"--bind-address={HOST}", f"--port={port}", "--skip-name-resolve"]


def mysql(folder, port):
    initialise(folder, "mysqld", "--no-defaults", "--initialize-insecure", f"--datadir={folder}/data")
    return ["mysqld", *_mysql_options(folder, port), "--mysqlx=OFF"]


def mariadb(folder, port):
    base = Path(shutil.which("mariadb-install-db")).parents[1]
    initialise(
        folder, "mariadb-install-db", "--no-defaults", f"--basedir={base}", f"--datadir={folder}/data", "--force"
    )
    return ["mariadbd", *_mysql_options(folder, port), f"--basedir={base}"]


def redis(folder, port):
    return ["redis-server", "--bind", HOST, "--port", str(port), "--dir", folder, "--requirepass", SUPERUSER_PASSWORD]


def as_owner(engine, port, password, statement):
    """Whether the statement works with the variables that the app gets."""
    command = {
        "postgres": ["psql", "-h", HOST, "-p", port, "-U", "my_shop", "my_shop", "-c"],
        "redis": ["redis-cli", "-e", "-h", HOST, "-p", port, "SET", "a"],
    }.get(engine, [engine, "-h", HOST, "-P", port, "-u", "my_shop", "my_shop", "-e"])
    env = os.environ | dict.fromkeys(("PGPASSWORD", "MYSQL_PWD", "REDISCLI_AUTH"), password)
    return subprocess.run([*command, statement], env=env, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("prepare", "version", "server"),
    [
        (postgres, "17.9", "initdb"),
        (mysql, "8.4.8", "mysqld"),
        (mariadb, "11.8.5", "mariadbd"),
        (redis, "8.2.2", "redis-server"),
    ],
)
def test_the_owner_gets_a_schema_and_its_contents_are_noticed(prepare, version, server, folder, tmp_path_factory):
    engine, (port,) = prepare.__name__, loopback.free_ports(1)
    if not shutil.which(server) or (engine == "mysql" and shutil.which("mariadb")):
        pytest.skip(f"{engine} is not on PATH, or MariaDB stands in its place")
    repo = Repository(tmp_path_factory.mktemp("site"))
    repo.site("platform: {vault: {address: https://vault.example.org}, kubedb: {}, minio: {image: a:1}}")
    repo.app("my-shop", f"database: {{engine: {engine}, version: {version}, backup: {{}}, restoreFrom: prod}}")
    unit, own = repo.unit("my-shop"), {}
    secrets = {"my-shop-db-auth": {"password": SUPERUSER_PASSWORD}, "my-shop-db-user": own}
    kubelet = Kubelet(tmp_path_factory.mktemp("pods"), secrets, {"HOST": HOST, "PORT": str(port)})

    def is_empty():
        return kubelet.run(unit, "my-shop-db-restore", {"restore.sh": b'test -f "$HOME/empty"'}).returncode == 0

    with process.serve([*UNPRIVILEGED, *prepare(folder, port)], log=folder / "server.log", env=os.environ):
        for password in ("first", 'it\'s \\ "$odd" `too`'):
            own["password"] = SUPERUSER_PASSWORD if engine == "redis" else password
            done = kubelet.run(unit, "my-shop-db-setup")
            assert done.returncode == 0, done.stderr
        assert is_empty()
        assert not as_owner(engine, str(port), "first", "SELECT 1")
        assert as_owner(engine, str(port), own["password"], "CREATE TABLE a (b int)")
        assert engine == "redis" or not as_owner(engine, str(port), own["password"], "CREATE DATABASE another")
        assert not is_empty()
