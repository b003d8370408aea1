"""A copy of part of the cluster that watches keep up to date, so that looking at it often costs the server nothing."""

import time
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from threading import Event, Lock, Thread

from gitops_gen.clients.kubernetes import Api, Refused, UnknownKind, Unreachable
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Identity, Manifest, dig

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
GroupKind = tuple[str, str]


class Informers:
    def __init__(self, api: Api) -> None:
        self.changed, self._stopped = Event(), Event()
        self._api, self._lock = api, Lock()
        self._objects: dict[GroupKind, dict[Identity, Manifest]] = {}
        self.watch("apiextensions.k8s.io/v1", CRD[1], only_metadata=True)  # their schemas run to many megabytes

    def watch(self, api_version: str, kind: str, *, only_metadata: bool = False) -> None:
        """A custom kind is watched once its CRD has come."""
        if (key := (api_version.rpartition("/")[0], kind)) not in self._objects:
            self._objects[key] = {}
            Thread(target=self._follow, args=(api_version, kind, only_metadata), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def all(self, group: str, kind: str) -> list[Manifest]:
        with self._lock:
            return list(self._objects[group, kind].values())

    def get(self, group: str, kind: str, namespace: str, name: str) -> Manifest | None:
        return self._objects.get((group, kind), {}).get(Identity(group, kind, namespace, name))

    def has_crd(self, name: str) -> bool:
        return self.get(*CRD, "", name) is not None

    def remember(self, manifest: Manifest | None) -> None:
        """Takes the server's answer to a write, so that the writer does not act again on what it just replaced."""
        if manifest and (key := objects.group_kind(manifest)) in self._objects and key != CRD:
            self._store("MODIFIED", manifest, if_known=True)

    def owners(self, manifest: Manifest) -> Iterator[Identity]:
        """Its controller, then that one's, as far as they are watched."""
        namespace = objects.identity(manifest).namespace
        current: Manifest | None = manifest
        while owner := dig(current, "metadata", "ownerReferences", 0):
            yield (identity := Identity(*objects.group_kind(owner), namespace, owner["name"]))
            current = self.get(*identity)

    def _follow(self, api_version: str, kind: str, only_metadata: bool) -> None:
        group = api_version.rpartition("/")[0]
        while not self._stopped.is_set():
            if self._may_be_served(group):
                with suppress(UnknownKind, Refused, Unreachable):
                    self._watch_once(api_version, kind, only_metadata)
            else:
                with self._lock:
                    self._objects[group, kind].clear()
            time.sleep(1)

    def _watch_once(self, api_version: str, kind: str, only_metadata: bool) -> None:
        """The server may end a watch at any time. The next starts with all that there is, but not with what went."""
        is_stale = self._forget_deleted(api_version, kind)
        for event, manifest in self._api.watch(api_version, kind, only_metadata=only_metadata):
            if is_stale:  # more may have gone before the watch began
                self._forget_deleted(api_version, kind)
                is_stale = False
            self._store(event, manifest)

    def _forget_deleted(self, api_version: str, kind: str) -> bool:
        """Returns whether any object is left."""
        kept = self._objects[api_version.rpartition("/")[0], kind]
        if not kept:
            return False
        try:
            present = set(map(objects.identity, self._api.metadata(api_version, kind)))
        except Refused as refusal:
            if refusal.code != HTTPStatus.NOT_FOUND:
                raise
            present = set()  # its CRD has gone
        with self._lock:
            for identity in kept.keys() - present:
                del kept[identity]
        return bool(kept)

    def _may_be_served(self, group: str) -> bool:
        is_built_in = "." not in group or group.split(".", 1)[1] == "k8s.io"
        return is_built_in or any(each["metadata"]["name"].endswith(f".{group}") for each in self.all(*CRD))

    def _store(self, event: str, manifest: Manifest, *, if_known: bool = False) -> None:
        identity = objects.identity(manifest)
        manifest["metadata"].pop("managedFields", None)
        with self._lock:
            kept = self._objects[identity.group, identity.kind]
            if event == "DELETED":
                kept.pop(identity, None)
            elif _version(manifest) >= _version(kept.get(identity)) and (identity in kept or not if_known):
                kept[identity] = manifest
        self.changed.set()


def _version(manifest: Manifest | None) -> int:
    return int(dig(manifest, "metadata", "resourceVersion", default=0))
