"""The doorway to an API server that we started ourselves. Unlike kubectl, it gives a verdict for each object."""

import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import requests

from gitops_gen.errors import UserError
from gitops_gen.kube.objects import FieldPath, Manifest, dig

_APPLY = {"fieldManager": "argocd-controller", "force": "true", "fieldValidation": "Strict"}


class Kind(NamedTuple):
    prefix: str
    plural: str
    is_namespaced: bool


class Refused(UserError):
    """The server said no."""

    def __init__(self, code: int, status: Manifest) -> None:
        super().__init__(status.get("message", ""))
        self.code = code
        # As in spec.containers[0].image.
        steps = re.findall(r"[^.\[\]]+", dig(status, "details", "causes", 0, "field", default=""))
        self.field: FieldPath = tuple(int(step) if step.isdigit() else step for step in steps)


class UnknownKind(UserError):
    """The server serves no such kind at that version."""


class Api:
    def __init__(self, url: str, authority: Path, token: str) -> None:
        self._url, self._kinds = url, dict[tuple[str, str], Kind]()
        self._session = requests.Session()
        self._session.trust_env = False  # no proxy may stand between us and loopback
        self._session.verify = str(authority)
        self._session.headers["Authorization"] = f"Bearer {token}"

    def apply(self, manifest: Manifest, *, dry_run: bool = False) -> Manifest:
        """As Argo CD does: on the server, taking over fields that others set."""
        options = _APPLY | ({"dryRun": "All"} if dry_run else {})
        return self._call("PATCH", self._path(manifest), manifest, options, "application/apply-patch+yaml")

    def create(self, manifest: Manifest) -> Manifest:
        return self._call("POST", self._path(manifest).rpartition("/")[0], manifest, {"fieldValidation": "Strict"})

    def get(self, manifest: Manifest) -> Manifest | None:
        return self._if_there("GET", self._path(manifest))

    def delete(self, manifest: Manifest) -> None:
        """At once: there is no kubelet to wait for."""
        self._if_there("DELETE", self._path(manifest), {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})

    def set_status(self, manifest: Manifest, status: Manifest) -> None:
        path = f"{self._path(manifest)}/status"
        self._if_there("PATCH", path, {"status": status}, None, "application/strategic-merge-patch+json")

    def every(self, api_version: str, kind: str, fields: str = "") -> list[Manifest]:
        """In all namespaces."""
        prefix, plural, _ = self._kind(api_version, kind)
        listed = self._call("GET", f"{prefix}/{plural}", options={"fieldSelector": fields})
        return [{"apiVersion": api_version, "kind": kind, **item} for item in listed["items"]]

    def serves(self, group: str) -> bool:
        return any(each["name"] == group for each in self._call("GET", "/apis")["groups"])

    def _path(self, manifest: Manifest) -> str:
        prefix, plural, is_namespaced = self._kind(str(manifest.get("apiVersion")), str(manifest.get("kind")))
        namespace, name = (
            quote(str(dig(manifest, "metadata", key, default="")), safe="") for key in ("namespace", "name")
        )
        return f"{prefix}{f'/namespaces/{namespace}' if is_namespaced else ''}/{plural}/{name}"

    def _kind(self, api_version: str, kind: str) -> Kind:
        if (api_version, kind) not in self._kinds and re.fullmatch(r"(\w[\w.-]*/)?\w+", api_version):
            prefix = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
            for each in dig(self._if_there("GET", prefix), "resources", default=[]):
                if "/" not in each["name"]:
                    self._kinds[api_version, each["kind"]] = Kind(prefix, each["name"], each["namespaced"])
        if (api_version, kind) not in self._kinds:
            raise UnknownKind(f'no matches for kind "{kind}" in version "{api_version}"')
        return self._kinds[api_version, kind]

    def _if_there(self, *arguments: Any) -> Manifest | None:
        try:
            return self._call(*arguments)
        except Refused as refusal:
            if refusal.code != requests.codes.not_found:
                raise
            return None

    def _call(
        self,
        method: str,
        path: str,
        body: Manifest | None = None,
        options: dict[str, str] | None = None,
        content_type: str = "application/json",
    ) -> Manifest:
        try:
            answer = self._session.request(
                method, self._url + path, options, json=body, headers={"Content-Type": content_type}, timeout=120
            )
        except requests.RequestException as error:
            raise UserError(f"The API server stopped answering: {error}") from None
        data: Manifest = answer.json() if answer.text.startswith("{") else {"message": answer.text}
        if not answer.ok:
            raise Refused(answer.status_code, data)
        return data
