"""Spares Argo CD the minutes that it would take to learn of a chart's CRDs.

At each of a new CRD's three events, its controller downloads and parses the whole OpenAPI document, which soon takes
seconds. Until it is through, the CRDs count as missing, and their Application is OutOfSync after a sync that
succeeded. So once many have come, it is told to drop its cache, which reads them all in one go.
"""

import time
from datetime import UTC, datetime, timedelta

from gitops_gen.argocd import argoproj
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.rehearsal.informers import CRD
from gitops_gen.rehearsal.stand_ins.context import Context

_NAME = "rehearsal-cluster"
_MANY, _CALM_SECONDS = 5, 3


def registration(namespace: str) -> Manifest:
    """The Secret that describes Argo CD's own cluster to it. On loopback, compression only costs time."""
    fields = {"name": "in-cluster", "server": argoproj.IN_CLUSTER, "config": '{"disableCompression": true}'}
    labels = {argoproj.SECRET_TYPE_LABEL: "cluster"}
    return objects.make("v1", "Secret", _NAME, namespace, labels=labels, stringData=fields)


class CatchUp:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._changed_at = ctx, time.monotonic()
        self._present = self._read = 0
        self._may_be_stale = False

    def registrations(self) -> list[Manifest]:
        return [each for each in self._ctx.cluster.all("", "Secret") if dig(each, "metadata", "name") == _NAME]

    def reconcile(self, secret: Manifest) -> None:
        if (present := len(self._ctx.cluster.all(*CRD))) != self._present:
            self._present, self._changed_at = present, time.monotonic()
        elif present != self._read and time.monotonic() - self._changed_at > _CALM_SECONDS:
            if present - self._read >= _MANY:
                self._drop_cache(secret)
                self._may_be_stale = True
            self._read = present

    def correct(self) -> None:
        """An event that was under way when the cache was dropped can undo a newer one. Call this when all is quiet."""
        for secret in self.registrations() if self._may_be_stale else ():
            self._may_be_stale = False
            self._drop_cache(secret)

    def _drop_cache(self, secret: Manifest) -> None:
        self._ctx.stood_in.add("a quicker machine: after a chart's CRDs, Argo CD is told to drop its cache")
        # It acts if the cache is older than this, and counts in whole seconds.
        moment = (datetime.now(UTC) + timedelta(seconds=1)).isoformat(timespec="seconds")
        self._ctx.patch(secret, {"metadata": {"annotations": {argoproj.REFRESH: moment}}})
