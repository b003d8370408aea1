"""The doorway to helm. It runs with no plug-ins and no cluster."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gitops_gen.clients import process, tools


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
    """A packaged chart. The user's `helm registry login` counts."""
    with tempfile.TemporaryDirectory() as folder:
        source = [f"{repository}/{name}"] if repository.startswith("oci://") else [f"--repo={repository}", "--", name]
        options = [
            f"--version={version}",
            f"--destination={folder}",
            "--plain-http" if plain_http else f"--ca-file={trusted}",
        ]
        process.run([tools.require("helm"), "pull", *options, *source], cwd=Path(folder), env={"HELM_PLUGINS": folder})
        return next(Path(folder).glob("*.tgz")).read_bytes()
