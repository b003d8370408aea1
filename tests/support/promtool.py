"""promtool, which conda-forge's Prometheus lacks. `python -m tests.support.promtool` unpacks Debian's, with no root."""

import shutil
import tempfile
from pathlib import Path

from gitops_gen.clients import process, tools

UNPACKED = tools.Package("promtool", "debian", ("promtool",)).prefix / "promtool"


def find():
    return UNPACKED if UNPACKED.exists() else shutil.which("promtool")


def install():
    if find() or not shutil.which("apt-get"):
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "partial").mkdir()
        own = [f"-oDir::State::Lists={folder}", f"-oDir::Cache={folder}"]
        process.run(["apt-get", *own, "update"])
        # Newer releases have it in a package of its own.
        names = process.run(["apt-cache", *own, "pkgnames", "promtool"]).decode().split()
        process.run(["apt-get", *own, "download", "promtool" if "promtool" in names else "prometheus"], cwd=folder)
        process.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), folder / "files"])
        UNPACKED.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / "files/usr/bin/promtool", UNPACKED)


if __name__ == "__main__":
    install()
