"""Lets minutes pass at once, for the deadlines that Kubernetes, Argo CD and our health checks keep."""

import time
from datetime import datetime, timedelta

from gitops_gen.kube.objects import dig

_STRIDE_MINUTES, _REACTION_SECONDS = 5, 10


def wait(deployment, minutes):
    """In strides, after each of which the controllers have time to act."""
    for _ in range(minutes // _STRIDE_MINUTES):
        time.sleep(_REACTION_SECONDS)
        _advance(deployment)
        deployment.follower.skip_waits(deployment.follower.applications())


def _advance(deployment):
    """Every running Job, rollout and sync of the deployment's Applications has then begun that much earlier."""
    api, applications = deployment.cluster.ctx.api, deployment.follower.applications()
    namespaces = {each.manifest["spec"]["destination"]["namespace"] for each in applications}
    for job in api.every("batch/v1", "Job"):
        if job["metadata"]["namespace"] not in namespaces or not dig(job, "status", "active"):
            continue
        entries = [each | {"time": _earlier(each["time"])} for each in job["metadata"]["managedFields"]]
        api.patch(job, {"metadata": {"managedFields": entries}})
        if deadline := job["spec"].get("activeDeadlineSeconds"):  # its start cannot be moved
            api.patch(job, {"spec": {"activeDeadlineSeconds": max(1, deadline - _STRIDE_MINUTES * 60)}})
    for each in applications:
        if each.is_syncing and each.operation:
            state = {"startedAt": _earlier(each.operation["startedAt"])}
            api.patch(each.manifest, {"status": {"operationState": state}})


def _earlier(moment):
    return (datetime.fromisoformat(moment) - timedelta(minutes=_STRIDE_MINUTES)).strftime("%Y-%m-%dT%H:%M:%SZ")
