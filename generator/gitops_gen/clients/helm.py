"""The doorway to helm. It runs with no plug-ins and no cluster."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gitops_gen.clients import process, tools

_LOOPBACK = re.compile(r"oci://(localhost|127\.0\.0\.1)(:\d+)?(/|$)")
_NO_TLS = re.compile("does not look like a TLS handshake|HTTP response to HTTPS client")


def template(chart: Path, release: str, values: dict[str, Any], options: Sequence[str]) -> bytes:
    with tempfile.TemporaryDirectory() as empty:
        homes = ("HELM_PLUGINS", "HELM_DATA_HOME", "HELM_CONFIG_HOME", "HELM_CACHE_HOME")
        env = dict.fromkeys(homes, empty) | {"KUBECONFIG": f"{empty}/none", "GOGC": "400"}
        command: process.Command = [
            tools.require("helm"),
            "template",
            chart,
            f"--name-template={release}",
            "--values=-",
            *options,
        ]
        return process.run(command, stdin=json.dumps(values, ensure_ascii=False).encode(), env=env, timeout=120)


def pull(repository: str, name: str, version: str, *, trusted: Path, plain_http: bool = False) -> bytes:
    """A packaged chart. The user's `helm registry login` counts. A registry on loopback needs no TLS."""
    is_registry = repository.startswith("oci://")
    source = [f"{repository}/{name}"] if is_registry else [f"--repo={repository}", "--", name]
    transport = "--plain-http" if plain_http and is_registry else f"--ca-file={trusted}"
    with tempfile.TemporaryDirectory() as folder:
        try:
            command: process.Command = [tools.require("helm"), "pull", f"--version={version}", transport, *source]
            process.run(command, cwd=Path(folder), env={"HELM_PLUGINS": folder})
        except process.ProgramFailed as error:
            if not plain_http and _LOOPBACK.match(repository) and _NO_TLS.search(error.stderr):
                return pull(repository, name, version, trusted=trusted, plain_http=True)
            raise
        return next(Path(folder).glob("*.tgz")).read_bytes()
