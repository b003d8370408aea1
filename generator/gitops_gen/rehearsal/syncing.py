"""Applies a build in Argo CD's order: Applications by wave, and their objects by phase, wave and kind."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple
from uuid import uuid4

from gitops_gen.argocd import deletion, hooks, waves
from gitops_gen.argocd.waves import SyncStep
from gitops_gen.clients.kubernetes import Api, Refused, UnknownKind
from gitops_gen.errors import UserError
from gitops_gen.kinds import workloads
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, defined_kind, dig
from gitops_gen.model.built import Application, Build, Resource
from gitops_gen.model.findings import Unchecked, Verdict
from gitops_gen.rehearsal import verdicts

_ADMISSION = "admissionregistration.k8s.io"
# With no operator behind them, these would make the server call out and refuse what follows.
_CALL_OPERATORS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService")
_BEFORE_THE_SYNC, _AFTER_THE_SYNC = SyncStep(-1, 0), SyncStep(len(hooks.SYNC_PHASES), 0)
_QUEUE_LABEL = "kueue.x-k8s.io/queue-name"


@dataclass
class Sync:
    api: Api
    used: Collection[tuple[str, str]] = ()
    """The kinds of all that will be applied. A chart's other CRDs get only a dry run, as serving them takes long."""
    _stored: list[tuple[Resource, Manifest]] = field(default_factory=list)
    _waits: list[Callable[[], object]] = field(default_factory=list)
    _custom_kinds: set[tuple[str, str]] = field(default_factory=set)
    _has_new_policy: bool = False

    def install(self, manifests: Iterable[Manifest]) -> None:
        """Stores what is not under test: stand-ins and CRDs."""
        for manifest in manifests:
            with suppress(Refused, UnknownKind):  # what needed it will say so
                self._store(manifest)
        self._wait()

    def apply(self, build: Build) -> tuple[Verdict, list[tuple[Resource, Manifest]]]:
        """What the server refused, and each object that it keeps with what it made of it."""
        verdict, self._stored = Verdict(), []
        queued = [(turn_of(owner, each), each) for owner in build.applications for each in owner.resources]
        failed = []
        for _, step in groupby(sorted(queued, key=lambda pair: pair[0]), key=lambda pair: pair[0]):
            failed += [resource for _, resource in step if self._attempt(resource)]
            self._wait()
        for resource in failed:  # Argo CD retries, by when a namespace or a CRD may have come
            if error := self._attempt(resource):
                self._report(verdict, resource, error)
        self._wait()
        return verdict, self._stored

    def prune(self, old: Build, new: Build) -> None:
        """Deletes the workloads that are gone, so that their pods make room. Other leftovers do no harm here."""
        for resource in deleted_by_change(old, new):
            if workloads.pod_templates(old.kinds, resource.manifest):
                with suppress(UnknownKind):
                    self.api.delete(resource.manifest)

    def _attempt(self, resource: Resource) -> UserError | None:
        manifest = resource.manifest
        try:
            if not resource.id.name and dig(manifest, "metadata", "generateName"):
                self._stored.append((resource, self.api.create(_admitted(manifest))))
            elif (
                resource.id.kind in _CALL_OPERATORS or not hooks.runs_in_a_sync(manifest) or self._is_idle_crd(resource)
            ):
                self.api.apply(manifest, dry_run=True)
            else:
                if hooks.is_hook(manifest) and workloads.is_run_by_kubernetes(resource.id.group, resource.id.kind):
                    self.api.delete(manifest)
                self._stored.append((resource, self._store(manifest)))
        except (Refused, UnknownKind) as error:
            return error
        return None

    def _is_idle_crd(self, resource: Resource) -> bool:
        return resource.id.kind == "CustomResourceDefinition" and defined_kind(resource.manifest) not in self.used

    def _store(self, manifest: Manifest) -> Manifest:
        kind, name = manifest["kind"], dig(manifest, "metadata", "name")
        if kind == "CustomResourceDefinition" and dig(manifest, "spec", "conversion"):
            manifest = manifest | {"spec": manifest["spec"] | {"conversion": {"strategy": "None"}}}
        stored = self.api.apply(_admitted(manifest))
        # Each of these refuses pods, or lets bad ones by, until a controller has seen it.
        if kind == "CustomResourceDefinition":
            self._custom_kinds.add(defined_kind(stored))
            self._waits.append(lambda: self._is_served(stored))
        elif kind == "Namespace":
            self._waits.append(lambda: self.api.get(objects.make("v1", "ServiceAccount", "default", name)))
        elif kind == "ResourceQuota" and dig(stored, "spec", "hard"):
            self._waits.append(lambda: dig(self.api.get(stored), "status", "hard") == stored["spec"]["hard"])
        self._has_new_policy |= kind.startswith("ValidatingAdmissionPolicy")
        return stored

    def _is_served(self, crd: Manifest) -> bool:
        conditions = dig(self.api.get(crd), "status", "conditions", default=[])
        states = {(each["type"], each["status"]) for each in conditions}
        if ("Established", "True") not in states:
            return ("NamesAccepted", "False") in states
        with suppress(UnknownKind):
            for version in (each["name"] for each in crd["spec"]["versions"] if each["served"]):
                self.api.every(f"{crd['spec']['group']}/{version}", crd["spec"]["names"]["kind"])
            return True
        return False

    def _wait(self) -> None:
        if self._has_new_policy:
            self._waits.append(_canary(self.api))
        deadline = time.monotonic() + 120
        for is_done in self._waits:
            while not is_done():
                if time.monotonic() > deadline:
                    raise UserError("The control plane did not catch up in two minutes. Try on a less busy machine.")
                time.sleep(0.05)
        self._waits, self._has_new_policy = [], False

    def _report(self, verdict: Verdict, resource: Resource, error: UserError) -> None:
        if isinstance(error, Refused):
            # The server quotes what it refuses.
            words = "its data is not valid" if resource.id.kind == "Secret" and error.code != 404 else error
            message = f"the API server refused it: {words}"
            verdict.findings.append(verdicts.finding(verdicts.REFUSED, resource, message, error.field))
        elif self._lacks_crd(resource):
            reason = "no CRD is at hand: run `gitops-gen fetch`, or give --crds"
            verdict.unchecked.append(Unchecked(str(resource.id), reason))
        else:
            message = f"the API server refused it: {error}"
            verdict.findings.append(verdicts.finding(verdicts.REFUSED, resource, message, ("apiVersion",)))

    def _lacks_crd(self, resource: Resource) -> bool:
        """As opposed to a mistyped kind or version."""
        group = resource.id.group
        if "." not in group or (group, resource.id.kind) in self._custom_kinds:
            return False
        return any(group == custom for custom, _ in self._custom_kinds) or not self.api.serves(group)


def deleted_by_change(old: Build, new: Build) -> Iterator[Resource]:
    """What left Git and no longer runs afterwards. A person is taken to sync and to confirm where that is needed."""
    kept = {resource.id for resource in new.resources}
    successors = {application.name: application for application in new.applications}
    for application in old.applications:
        for resource in application.resources:
            if resource.id not in kept and _stops(resource, application, successors.get(application.name)):
                yield resource


def _stops(resource: Resource, application: Application, successor: Application | None) -> bool:
    if hooks.is_hook(resource.manifest):
        return True  # it is never pruned, but its pods have finished by now
    if successor and successor.leaves_alone(resource.id):
        return False
    if successor or not application.manifest or application.sample:
        after = (successor or application).manifest
        return deletion.pruning(resource.manifest, application.manifest, after).deletes
    return deletion.cascade(resource.manifest, application.manifest).deletes


class Turn(NamedTuple):
    """When an object is applied. Turns compare in the order that they are taken."""

    is_review_copy: bool
    """A review copy has no wave of its own, and comes whenever its merge request does."""
    application_waves: list[int]
    """From the root down to the object's own Application."""
    step: SyncStep
    makes_pods: bool


def turn_of(application: Application, resource: Resource) -> Turn:
    application_waves: list[int] = []
    ancestor: Application | None = application
    while ancestor:
        application_waves.insert(0, waves.wave_of(ancestor.manifest))
        ancestor = ancestor.parent
    if waves.is_moved_forward(resource.id.group, resource.id.kind):
        step = _BEFORE_THE_SYNC
    else:
        step = waves.first_step(resource.manifest) or _AFTER_THE_SYNC
    return Turn(
        application.sample, application_waves, step, workloads.is_run_by_kubernetes(resource.id.group, resource.id.kind)
    )


def _admitted(manifest: Manifest) -> Manifest:
    """A queued job as Kueue would release it."""
    is_queued = dig(manifest, "metadata", "labels", _QUEUE_LABEL) and dig(manifest, "spec", "suspend")
    return manifest | {"spec": manifest["spec"] | {"suspend": False}} if is_queued else manifest


def _canary(api: Api) -> Callable[[], bool]:
    """Policies take effect a moment after they are stored, and in order. So once one more does, they all do."""
    name = f"canary-{uuid4().hex}"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    policy = {
        "matchConstraints": {"resourceRules": [rule | {"resourceNames": [name]}]},
        "validations": [{"expression": "false"}],
    }
    binding = {"policyName": name, "validationActions": ["Deny"]}
    api.apply(objects.make(f"{_ADMISSION}/v1", "ValidatingAdmissionPolicy", name, spec=policy))
    api.apply(objects.make(f"{_ADMISSION}/v1", "ValidatingAdmissionPolicyBinding", name, spec=binding))

    def is_in_effect() -> bool:
        try:
            return not api.apply(objects.make("v1", "ConfigMap", name, "default"), dry_run=True)
        except Refused:
            return True

    return is_in_effect
