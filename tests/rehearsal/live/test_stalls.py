"""The statuses are in the shape of Argo CD's `ApplicationStatus`, and the health in that of its resource tree."""

from types import SimpleNamespace

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.kube import objects, yaml
from gitops_gen.kube.objects import Identity
from gitops_gen.rehearsal.live import stalls
from gitops_gen.rehearsal.live.application import LiveApplication

WEB = "group: apps, version: v1, kind: Deployment, namespace: shop, name: web"
HOOK = "group: batch, version: v1, kind: Job, namespace: shop, name: migrate"
CHILD = "group: argoproj.io, version: v1alpha1, kind: Application, namespace: argocd"


def application(status, name="web"):
    made = objects.make(argoproj.API_VERSION, "Application", name, "argocd", annotations={argoproj.WAVE: "3"})
    return LiveApplication(made | {"spec": {}, "status": yaml.load(f"{{{status}}}")})


def syncing(result, phase="Running"):
    return f"operationState: {{phase: {phase}, syncResult: {{resources: [{{{result}}}]}}}}"


def explain(*behind, tree="", pod=None, waits=None, events=""):
    pods = [objects.make("v1", "Pod", "web-1", "shop", status=yaml.load(pod))] if pod else []
    owners = [Identity("apps", "Deployment", "shop", "web")]
    informers = SimpleNamespace(
        all=lambda *kind: pods, get=lambda *name: None, owners=lambda each: owners if each else []
    )
    api = SimpleNamespace(every=lambda *asked: yaml.load(f"[{events}]"))
    argo_cd = SimpleNamespace(resource_tree=lambda name: yaml.load(f"[{tree}]"))
    ctx = SimpleNamespace(api=api, cluster=informers, waits=waits or {})
    return list(map(str, stalls.explain(SimpleNamespace(ctx=ctx, argo_cd=lambda namespace: argo_cd), list(behind))))


EVENT = "{involvedObject: {apiVersion: apps/v1, kind: Deployment, name: web}, message: quota exceeded}"
NO_NODE = "{conditions: [{type: PodScheduled, status: 'False', message: '0/3 nodes fit. preemption: no victims'}]}"


@pytest.mark.parametrize(
    ("signs", "cause"),
    [
        ({}, "it is Progressing: rolling out"),
        ({"events": EVENT}, "quota exceeded"),
        ({"events": EVENT, "pod": NO_NODE}, "its pod finds no node: 0/3 nodes fit"),
        ({"pod": "{containerStatuses: [{state: {waiting: {message: no Secret}}}]}"}, "no Secret"),
    ],
)
def test_a_stall_names_the_application_the_waves_the_object_and_the_deepest_cause(signs, cause):
    status = f"resources: [{{{WEB}, syncWave: 2}}], " + syncing(f"{WEB}, status: Synced, hookPhase: Running")
    tree = f"{{{WEB}, health: {{status: Progressing, message: rolling out}}}}"
    assert explain(application(status), tree=tree, **signs) == [
        f"web (wave 3) stalls at Deployment/shop/web (wave 2): {cause}."
    ]


def test_a_failed_hook_is_explained_by_its_stand_in():
    failed = application(syncing(f"{HOOK}, hookType: PreSync, hookPhase: Failed, message: backoff limit", "Failed"))
    start = "web (wave 3) stalls at Job/shop/migrate (PreSync hook): "
    assert explain(failed) == [start + "backoff limit."]
    assert explain(failed, waits={Identity("batch", "Job", "shop", "migrate"): "no CRD"}) == [start + "no CRD."]


def test_a_refused_object_of_the_cluster_has_no_namespace():
    result = "kind: Namespace, namespace: shop, name: shop, status: SyncFailed, message: forbidden"
    refused = application("resources: [{kind: Namespace, name: shop}], " + syncing(result, "Failed"))
    assert explain(refused) == ["web (wave 3) stalls at Namespace/shop (wave 0): forbidden."]


@pytest.mark.parametrize(
    ("status", "end"),
    [
        (
            "conditions: [{type: OrphanedResourceWarning, message: a}, {type: ComparisonError, message: b}]",
            "stalls: b.",
        ),
        ("operationState: {phase: Error, message: no such project}", "stalls: no such project."),
        (f"resources: [{{{WEB}, status: OutOfSync}}]", "it differs from Git again after every sync."),
        ("sync: {status: OutOfSync}, health: {status: Missing}", "stalls: it is OutOfSync, Missing."),
    ],
)
def test_causes_outside_a_sync(status, end):
    (stall,) = explain(application(status))
    assert stall.endswith(end)


def test_a_parent_that_waits_for_a_stalled_child_is_no_stall_of_its_own():
    held = f"resources: [{{{CHILD}, name: web}}, {{{CHILD}, name: later}}], "
    root = application(held + syncing(f"{CHILD}, name: web, hookPhase: Running"), "root")
    child = application("conditions: [{type: ComparisonError, message: no such path}]")
    tree = f"{{{CHILD}, name: web, health: {{status: Progressing}}}}"
    assert explain(root, child, tree=tree) == ["web (wave 3) stalls: no such path."]
    assert stalls.not_made([root, child]) == ["later"]
