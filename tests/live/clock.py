"""Lets minutes pass at once, for the deadlines that Kubernetes, Argo CD and our health checks keep."""

import time
from datetime import datetime, timedelta

from gitops_gen.kube.objects import dig

_STRIDE_MINUTES, _REACTION_SECONDS, _STEP_SECONDS = 5, 10, 90


def wait(deployment, minutes):
    """In strides. Each begins once nothing but time can move the syncs on."""
    for _ in range(minutes // _STRIDE_MINUTES):
        time.sleep(_REACTION_SECONDS)
        _until_idle(deployment.follower)
        _advance(deployment)
        deployment.follower.refresh(deployment.follower.applications())
    time.sleep(_REACTION_SECONDS)


def _until_idle(follower):
    deadline = time.monotonic() + _STEP_SECONDS
    while time.monotonic() < deadline:
        applications = follower.applications()
        if len(applications) > 1 and not any(map(_is_working, applications)):
            return
        if backing_off := [each for each in applications if each.is_backing_off]:
            follower.skip_waits(backing_off)
        time.sleep(2)


def _is_working(application):
    awaited = {each["kind"] for each in application.results if each.get("hookPhase") == "Running"}
    return application.is_backing_off or (application.is_syncing and awaited.isdisjoint(("Job", "Application")))


def _advance(deployment):
    """Every running Job and sync of the deployment's Applications has then begun that much earlier."""
    ctx, applications = deployment.cluster.ctx, deployment.follower.applications()
    namespaces = {each.manifest["spec"]["destination"]["namespace"] for each in applications}
    for job in ctx.api.every("batch/v1", "Job"):
        if job["metadata"]["namespace"] not in namespaces or dig(job, "status", "conditions"):
            continue
        entries = [each | {"time": _earlier(each["time"])} for each in job["metadata"]["managedFields"]]
        # The server drops a change to nothing but these times.
        ctx.patch(job, {"metadata": {"managedFields": entries, "annotations": {"clock": str(time.time())}}})
        if deadline := job["spec"].get("activeDeadlineSeconds"):  # its start cannot be moved
            ctx.patch(job, {"spec": {"activeDeadlineSeconds": max(1, deadline - _STRIDE_MINUTES * 60)}})
    for each in applications:
        if each.is_syncing and each.operation:
            state = {"startedAt": _earlier(each.operation["startedAt"])}
            ctx.patch(each.manifest, {"status": {"operationState": state}})


def _earlier(moment):
    return (datetime.fromisoformat(moment) - timedelta(minutes=_STRIDE_MINUTES)).strftime("%Y-%m-%dT%H:%M:%SZ")
