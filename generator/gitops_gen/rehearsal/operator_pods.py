"""No operator runs in a plain rehearsal. In its place a Deployment makes the pods of a database or the like.

It has only what the object states, which is enough for the real quotas, policies and scheduler to judge.
"""

from contextlib import suppress

from gitops_gen.clients.kubernetes import Api, Refused, UnknownKind
from gitops_gen.kinds import workloads
from gitops_gen.kinds.catalogue import KindCatalogue
from gitops_gen.kinds.workloads import CONTAINER_LISTS, PodTemplate
from gitops_gen.kube import objects
from gitops_gen.kube.fields import get_labels, get_list
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Unchecked
from gitops_gen.rehearsal.settling import WatchedObject

_LABEL = "gitops-gen/stands-in-for"
_NOT_TRIED = "an operator would make its pods, and none runs here"


class OperatorPods:
    def __init__(self, api: Api, kinds: KindCatalogue) -> None:
        self._api, self._kinds = api, kinds
        self._made: dict[str, tuple[Manifest, list[Manifest]]] = {}
        """By the UID of the operator's object: it, and its Deployments."""

    def start(self, stored: list[tuple[Resource, Manifest]]) -> tuple[list[WatchedObject], list[Unchecked]]:
        """What now stands in for pods, and the objects whose pods cannot be tried."""
        self._stop_orphans()
        started, unchecked = [], []
        for resource, live in stored:
            if workloads.is_run_by_kubernetes(resource.id.group, resource.id.kind):
                continue
            templates = workloads.pod_templates(self._kinds, resource.manifest)
            own = self._start(resource, live, templates) if templates else []
            started += own
            if len(own) < len(templates):
                unchecked.append(Unchecked(str(resource.id), _NOT_TRIED))
        return started, unchecked

    def _start(self, resource: Resource, live: Manifest, templates: list[PodTemplate]) -> list[WatchedObject]:
        uid = live["metadata"]["uid"]
        self._stop(uid)
        started = []
        for index, template in enumerate(templates):
            if resource.id.namespace and _can_be_tried(template):
                # A refusal here is of our own Deployment, as of a field that only the operator understands.
                with suppress(Refused):
                    deployment = self._api.create(_deployment(resource, f"{uid}-{index}", template))
                    started.append(WatchedObject(resource, deployment, template.path, is_stand_in=True))
        self._made[uid] = live, [each.live for each in started]
        return started

    def _stop_orphans(self) -> None:
        for uid, (owner, _) in list(self._made.items()):
            with suppress(UnknownKind):
                if not self._api.get(owner):
                    self._stop(uid)

    def _stop(self, uid: str) -> None:
        _, deployments = self._made.pop(uid, (None, []))
        for deployment in deployments:
            self._api.delete(deployment)


def _can_be_tried(template: PodTemplate) -> bool:
    """A Deployment is no likeness of a job or of a pod on each node, and no quota can judge an unknown amount."""
    if template.is_batch or template.count is None:
        return False
    for key in CONTAINER_LISTS:
        for container in get_list(template.manifest, "spec", key):
            if any(dig(container, "resources", *amount.split(".")) is None for amount in template.operator_sets):
                return False
    return True


def _deployment(owner: Resource, mark: str, template: PodTemplate) -> Manifest:
    spec = dict(template.manifest["spec"])
    if template.is_partial:
        spec = workloads.with_assumptions(spec)
    spec.pop("serviceAccountName", None)  # the operator may be the one to make it
    pod = {"metadata": {"labels": get_labels(template.manifest) | {_LABEL: mark}}, "spec": spec}
    body = {"replicas": template.count, "selector": {"matchLabels": {_LABEL: mark}}, "template": pod}
    return objects.make("apps/v1", "Deployment", f"stand-in-{mark}", owner.id.namespace, spec=body)
