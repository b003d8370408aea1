"""The order of one sync: phase by phase, and within a phase wave by wave. Each step waits for the one before."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitops_gen.argocd import argoproj, hooks
from gitops_gen.kube.fields import get_map

_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,18}")
_MOVED_FORWARD = (("", "Namespace"), ("apiextensions.k8s.io", "CustomResourceDefinition"))


class SyncStep(NamedTuple):
    """A place in one sync. Steps compare in the order that they are taken."""

    phase_index: int
    wave: int

    @property
    def phase(self) -> str:
        return hooks.SYNC_PHASES[self.phase_index]

    def __str__(self) -> str:
        return f"wave {self.wave}" if self.phase == hooks.SYNC else f"{self.phase} wave {self.wave}"


def is_valid_wave(written: str) -> bool:
    """Argo CD passes over anything but a whole number, even one with a space beside it."""
    return bool(_WHOLE_NUMBER.fullmatch(written))


def named_wave(manifest: object) -> int | None:
    """None if the object says nothing of its wave. Helm's weight counts on any object, hook or not."""
    annotations = get_map(manifest, "metadata", "annotations")
    for key in (argoproj.WAVE, argoproj.HELM_HOOK_WEIGHT):
        written = str(annotations.get(key))
        if is_valid_wave(written):
            return int(written)
    return None if annotations.get(argoproj.WAVE) is None else 0


def wave_of(manifest: object) -> int:
    return named_wave(manifest) or 0


def first_step(manifest: object) -> SyncStep | None:
    """A hook with several phases runs in each. None for what a sync that succeeds leaves out."""
    phases = hooks.phases(manifest)
    for index, phase in enumerate(hooks.SYNC_PHASES):
        if phase in phases:
            return SyncStep(index, wave_of(manifest))
    return None


def is_moved_forward(group: str, kind: str) -> bool:
    """Whatever their wave, Argo CD applies these no later than the first object of the same sync that needs them."""
    return (group, kind) in _MOVED_FORWARD


def pruning_wave(manifest: object, all_pruned: Iterable[object]) -> int:
    """The wave that prunes an object, without PruneLast. The waves with something to prune swap places, end to end."""
    forwards = sorted({wave_of(each) for each in (manifest, *all_pruned)})
    backwards = forwards[::-1]
    return backwards[forwards.index(wave_of(manifest))]
