"""The doorway to an API server that we started ourselves. Unlike kubectl, it gives a verdict for each object."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import requests

from gitops_gen.errors import UserError
from gitops_gen.kube.objects import FieldPath, Manifest, dig

_APPLY = {"force": "true", "fieldValidation": "Strict"}
_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"
MERGE_PATCH, STRATEGIC_PATCH = "application/merge-patch+json", "application/strategic-merge-patch+json"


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


class Unreachable(UserError):
    """The server did not answer."""


class Api:
    def __init__(self, url: str, authority: Path, token: str) -> None:
        self._url, self._kinds = url, dict[tuple[str, str], Kind]()
        self._session = requests.Session()
        self._session.trust_env = False  # no proxy may stand between us and loopback
        self._session.verify = str(authority)
        self._session.headers["Authorization"] = f"Bearer {token}"
        self._session.mount(url, requests.adapters.HTTPAdapter(pool_maxsize=100))  # each watch holds a connection

    def apply(self, manifest: Manifest, *, dry_run: bool = False, manager: str = "argocd-controller") -> Manifest:
        """As Argo CD does: on the server, taking over fields that others set."""
        options = _APPLY | {"fieldManager": manager} | ({"dryRun": "All"} if dry_run else {})
        return self._call("PATCH", self._path(manifest), manifest, options, "application/apply-patch+yaml")

    def create(self, manifest: Manifest) -> Manifest:
        return self._call("POST", self._path(manifest).rpartition("/")[0], manifest, {"fieldValidation": "Strict"})

    def get(self, manifest: Manifest) -> Manifest | None:
        return self._if_there("GET", self._path(manifest))

    def delete(self, manifest: Manifest) -> None:
        """At once: there is no kubelet to wait for."""
        self._if_there("DELETE", self._path(manifest), {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})

    def set_status(self, manifest: Manifest, status: Manifest) -> None:
        self.patch(manifest, {"status": status}, part="/status", form=STRATEGIC_PATCH)

    def patch(
        self, manifest: Manifest, change: object, *, part: str = "", form: str = MERGE_PATCH, manager: str = "stand-in"
    ) -> Manifest | None:
        """None if the object, or that subresource of it, is not there."""
        return self._if_there("PATCH", self._path(manifest) + part, change, {"fieldManager": manager}, form)

    def token(self, namespace: str, account: str, audiences: list[str] | None = None) -> str:
        """A token of a ServiceAccount. It outlasts the longest rehearsal."""
        request = {"spec": {"audiences": audiences, "expirationSeconds": 2 * 24 * 3600}}
        path = f"/api/v1/namespaces/{quote(namespace)}/serviceaccounts/{quote(account)}/token"
        return str(self._call("POST", path, request)["status"]["token"])

    def may(self, namespace: str, account: str, access: dict[str, str]) -> bool:
        """Whether RBAC lets a ServiceAccount do this."""
        groups = ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{namespace}"]
        spec = {"user": f"system:serviceaccount:{namespace}:{account}", "groups": groups, "resourceAttributes": access}
        review = self._call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})
        return bool(review["status"]["allowed"])

    def every(self, api_version: str, kind: str, fields: str = "") -> list[Manifest]:
        """In all namespaces."""
        prefix, plural, _ = self._kind(api_version, kind)
        listed = self._call("GET", f"{prefix}/{plural}", options={"fieldSelector": fields})
        return [{"apiVersion": api_version, "kind": kind, **item} for item in listed["items"]]

    def metadata(self, api_version: str, kind: str) -> list[Manifest]:
        """Every object of a kind, with nothing but its metadata."""
        prefix, plural, _ = self._kind(api_version, kind)
        listed = self._call("GET", f"{prefix}/{plural}", accept=_METADATA.format("List"))
        return [item | {"apiVersion": api_version, "kind": kind} for item in listed["items"] or ()]

    def watch(self, api_version: str, kind: str, *, only_metadata: bool = False) -> Iterator[tuple[str, Manifest]]:
        """Every object as ADDED, and then each change, until the server ends the watch."""
        prefix, plural, _ = self._kind(api_version, kind)
        headers = {"Accept": _METADATA.format("")} if only_metadata else {}
        options = {"watch": "true", "resourceVersion": "0", "timeoutSeconds": str(2 * 24 * 3600)}
        try:
            with self._session.get(
                f"{self._url}{prefix}/{plural}", params=options, headers=headers, stream=True
            ) as got:
                got.raise_for_status()
                for event in map(json.loads, got.iter_lines(chunk_size=None)):
                    if event["type"] != "ERROR":
                        yield event["type"], event["object"] | {"apiVersion": api_version, "kind": kind}
        except requests.RequestException as error:
            raise Unreachable(f"The API server stopped answering: {error}") from None

    def kinds(self) -> list[tuple[str, str]]:
        """The preferred `apiVersion` and the kind of all that can be listed."""
        accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
        found: dict[tuple[str, str], str] = {}
        for group in (each for path in ("/api", "/apis") for each in self._call("GET", path, accept=accept)["items"]):
            name = dig(group, "metadata", "name", default="")
            for version in group["versions"]:
                for resource in version.get("resources", ()):
                    if "list" in resource["verbs"]:
                        api_version = f"{name}/{version['version']}".lstrip("/")
                        found.setdefault((name, resource["responseKind"]["kind"]), api_version)
        return [(api_version, kind) for (_, kind), api_version in found.items()]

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
        body: object = None,
        options: dict[str, str] | None = None,
        content_type: str = "application/json",
        accept: str = "*/*",
    ) -> Manifest:
        headers = {"Content-Type": content_type, "Accept": accept}
        try:
            answer = self._session.request(method, self._url + path, options, json=body, headers=headers, timeout=120)
        except requests.RequestException as error:
            raise Unreachable(f"The API server stopped answering: {error}") from None
        data: Manifest = answer.json() if answer.content.startswith(b"{") else {"message": answer.text}
        if not answer.ok:
            raise Refused(answer.status_code, data)
        return data
