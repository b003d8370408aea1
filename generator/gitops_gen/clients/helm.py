"""The doorway to helm. It runs with no plug-ins, no cluster and none of the user's repositories."""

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
