"""The real kubectl, with which a test plays the user. The kubeconfig is always named, so the caller's is never read."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitops_gen.clients import process, tools
from gitops_gen.kube.objects import Manifest
from gitops_gen.rehearsal.control_plane import ControlPlane


@dataclass(frozen=True)
class Kubectl:
    kubeconfig: Path
    cache: Path

    @classmethod
    def of(cls, plane: ControlPlane) -> "Kubectl":
        return cls(plane.kubeconfig, plane.kubeconfig.with_name("cache"))

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        options = (f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.cache}")
        return process.run([tools.require("kubectl"), *options, *arguments], stdin=stdin, env={"KUBERC": "off"})

    def get(self, *arguments: str) -> Any:
        return json.loads(self.run("get", *arguments, "--output=json"))

    def apply(self, manifests: Iterable[Manifest], *, dry_run: bool = False) -> None:
        """Applies as Argo CD does: on the server, taking over fields that others set."""
        options = ["--server-side", "--force-conflicts", "--field-manager=argocd-controller", "--validate=strict"]
        if dry_run:
            options.append("--dry-run=server")
        self.run("apply", *options, "--filename=-", stdin="\n".join(map(json.dumps, manifests)).encode())


class PlaneWithKubectl(ControlPlane):
    @property
    def kubectl(self) -> Kubectl:
        return Kubectl.of(self)
