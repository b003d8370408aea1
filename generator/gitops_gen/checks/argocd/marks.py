"""When Argo CD applies an object, and with which options, as its annotations say."""

import re
from typing import NamedTuple

from gitops_gen.argocd import argoproj
from gitops_gen.kube.fields import comma_separated, get_annotation, get_strings
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.built import Application, Resource

HELM_HOOK = "helm.sh/hook"
INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
PHASES = ("PreSync", "Sync", "PostSync")
_HELM_PHASES = {
    "pre-install": "PreSync",
    "pre-upgrade": "PreSync",
    "post-install": "PostSync",
    "post-upgrade": "PostSync",
}


class Step(NamedTuple):
    """A place in one sync. Steps compare in the order that they are taken."""

    phase: int
    wave: int

    def __str__(self) -> str:
        phase = PHASES[self.phase]
        return f"wave {self.wave}" if phase == "Sync" else f"{phase} wave {self.wave}"


def is_hook(manifest: Manifest) -> bool:
    return bool(get_annotation(manifest, argoproj.HOOK)) or get_annotation(manifest, HELM_HOOK) not in (
        "",
        "crd-install",
    )


def step(manifest: Manifest) -> Step | None:
    """The first step that applies it. None for what a sync that succeeds leaves out, such as tests and delete hooks."""
    phases = ["Sync"]
    if is_hook(manifest):
        helm = [_HELM_PHASES.get(hook, "") for hook in comma_separated(get_annotation(manifest, HELM_HOOK))]
        phases = comma_separated(get_annotation(manifest, argoproj.HOOK)) or helm
    waves = (get_annotation(manifest, key) for key in (argoproj.WAVE, "helm.sh/hook-weight"))
    wave = next((int(each) for each in waves if INTEGER.fullmatch(each)), 0)
    return next((Step(index, wave) for index, phase in enumerate(PHASES) if phase in phases), None)


def own_options(resource: Resource) -> list[str]:
    return comma_separated(get_annotation(resource.manifest, argoproj.SYNC_OPTIONS))


def sync_options(application: Application) -> list[str]:
    return get_strings(application.manifest, "spec", "syncPolicy", "syncOptions")


def options(application: Application, resource: Resource) -> list[str]:
    return [*own_options(resource), *sync_options(application)]
