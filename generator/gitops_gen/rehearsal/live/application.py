"""An Application as the real Argo CD reports it."""

from collections.abc import Collection
from dataclasses import dataclass

from gitops_gen.argocd import argoproj, automation, sources, waves
from gitops_gen.kube.objects import Identity, Manifest, dig
from gitops_gen.rehearsal.stand_ins.context import annotation, is_deleted

FAILED = ("Failed", "Error")


@dataclass(frozen=True)
class LiveApplication:
    manifest: Manifest

    @property
    def name(self) -> str:
        return str(self.manifest["metadata"]["name"])

    @property
    def wave(self) -> str:
        return str(waves.wave_of(self.manifest))

    @property
    def sync(self) -> str:
        return str(dig(self.manifest, "status", "sync", "status", default="Unknown"))

    @property
    def health(self) -> str:
        return str(dig(self.manifest, "status", "health", "status", default="Unknown"))

    @property
    def operation(self) -> Manifest:
        """The running sync, or else the last one."""
        return dict(dig(self.manifest, "status", "operationState", default={}))

    @property
    def results(self) -> list[Manifest]:
        """What that sync has done with each object so far."""
        return list(dig(self.operation, "syncResult", "resources", default=[]))

    @property
    def resources(self) -> list[Manifest]:
        return list(dig(self.manifest, "status", "resources", default=[]))

    @property
    def errors(self) -> list[str]:
        conditions = dig(self.manifest, "status", "conditions", default=[])
        return [each["message"] for each in conditions if each["type"].endswith("Error")]

    @property
    def retries(self) -> int:
        return int(self.operation.get("retryCount", 0))

    @property
    def repositories(self) -> list[str]:
        return [source.get("repoURL", "") for source in sources.of(self.manifest)]

    @property
    def is_automated(self) -> bool:
        return automation.is_automated(self.manifest)

    @property
    def is_syncing(self) -> bool:
        return "operation" in self.manifest or self.operation.get("phase") in ("Running", "Terminating")

    @property
    def is_backing_off(self) -> bool:
        """A sync has failed, and waits to be tried again."""
        return self.operation.get("phase") == "Running" and "finishedAt" in self.operation

    @property
    def is_refreshing(self) -> bool:
        return bool(annotation(self.manifest, argoproj.REFRESH))

    @property
    def has_failed(self) -> bool:
        """A failure counts until Git moves on, even where it leaves the Application Synced, as a hook's does."""
        tried = _revisions(dig(self.operation, "syncResult"))
        return self.operation.get("phase") in FAILED and tried in ([], _revisions(dig(self.manifest, "status", "sync")))

    @property
    def drifted(self) -> list[Manifest]:
        """Out of sync, and not just left behind."""
        return [
            each for each in self.resources if each.get("status") == "OutOfSync" and not each.get("requiresPruning")
        ]

    @property
    def is_green(self) -> bool:
        is_at_rest = not (self.is_syncing or self.is_refreshing or self.has_failed or is_deleted(self.manifest))
        return is_at_rest and self._is_applied and self.health in ("Healthy", "Suspended")

    @property
    def state(self) -> str:
        """For people."""
        if is_deleted(self.manifest):
            return "being deleted"
        if self.is_syncing:
            return f"syncing, retry {self.retries}" if self.retries else "syncing"
        return f"{self.sync}, {self.health}" + (", sync failed" if self.has_failed else "")

    @property
    def position(self) -> object:
        """How far it has come. Trying the same thing again leads to a position that it has had before."""
        steps = [(identity(each), each.get("status"), each.get("hookPhase")) for each in self.results]
        compared = _revisions(dig(self.manifest, "status", "sync"))
        return (self.name, self.sync, self.health, len(self.resources), *compared, *sorted(steps, key=str))

    def has_seen(self, repository: str, branches: Collection[str], commit: str) -> bool:
        """Whether its status is about this commit. One that follows none of the branches has seen all there is."""
        followed = [sources.revision(each) for each in sources.of(self.manifest) if each.get("repoURL") == repository]
        return set(followed).isdisjoint(branches) or commit in _revisions(dig(self.manifest, "status", "sync"))

    @property
    def _is_applied(self) -> bool:
        """One that never prunes stays OutOfSync with leftovers, until a person removes them."""
        prunes = automation.prunes(self.manifest)
        return self.sync == "Synced" or (self.sync == "OutOfSync" and not self.drifted and not prunes)


def identity(resource: Manifest) -> Identity:
    """Of an entry in an Application's status."""
    return Identity(*(resource.get(key, "") for key in ("group", "kind", "namespace", "name")))


def _revisions(status: Manifest | None) -> list[str]:
    return [each for each in dig(status, "revisions", default=[dig(status, "revision")]) if each]
