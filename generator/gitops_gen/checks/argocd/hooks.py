"""Hooks. Argo CD neither compares them nor counts their health, and takes no new commit while one runs."""

from collections.abc import Iterator

from gitops_gen.argocd import argoproj, automation, sources
from gitops_gen.argocd.hooks import SYNC, is_hook, runs_in_a_sync
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd.fleet import Fleet
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube import objects
from gitops_gen.kube.fields import get_annotation, get_int, get_map, get_strings
from gitops_gen.kube.images import Image
from gitops_gen.model import argo
from gitops_gen.model.built import Application, Resource
from gitops_gen.model.findings import Finding

ONLY_HOOKS = Rule(
    "argocd-only-hooks",
    "error",
    "An Application that holds only hooks is Synced from the start, so automatic sync never runs them.",
    "Add an ordinary object in a later wave, such as a ConfigMap that changes whenever the hooks do.",
)
HIDDEN_FAILURE = Rule(
    "argocd-hidden-hook-failure",
    "warning",
    "If nothing comes after a hook, its Application is Synced and Healthy even when the hook has failed.",
    "Put an ordinary object in a later wave, such as a ConfigMap that changes whenever the hook does.",
)
ENDLESS = Rule(
    "argocd-endless-hook",
    "warning",
    "A pod whose image is missing never fails. While its hook runs, Argo CD neither takes a new commit nor deletes "
    "the Application.",
    "Set `activeDeadlineSeconds`. Where an ApplicationSet sets the image, allow few retries: they keep the old one.",
)
_PATIENCE_SECONDS = 1800
_HOOK = ("metadata", "annotations", argoproj.HOOK)


@check(ONLY_HOOKS, HIDDEN_FAILURE)
def unseen(scope: Scope) -> Iterator[Finding]:
    fleet = fleets.of(scope)
    for application in fleet.synced:
        steps = fleets.steps_of(application)
        hooks = [each for each in steps if is_hook(each.manifest)]
        if not hooks or not application.complete:
            continue
        if len(hooks) == len(steps) and automation.is_automated(application.manifest):
            message = f'"{application.name}" holds only hooks, so it is never OutOfSync and they never run.'
            yield ONLY_HOOKS.at(hooks[0], f"{message} Add an ordinary object in a later wave.", _HOOK)
            continue
        compared = [step for each, step in steps.items() if each not in hooks]
        for hook in filter(_is_own_job, hooks):
            is_last = all(step <= steps[hook] for step in compared)
            if is_last and steps[hook].phase == SYNC:
                message = f'if it fails, "{application.name}" is still Synced and Healthy.'
                yield HIDDEN_FAILURE.at(hook, f"{message} Put an ordinary object in a later wave.", _HOOK)
            elif is_last and _is_awaited_blindly(fleet, application):
                message = f'if it fails, the parent of "{application.name}" goes on to its next wave.'
                remedy = "Have the health check for Applications read status.operationState."
                yield HIDDEN_FAILURE.at(hook, f"{message} {remedy}", _HOOK)


@check(ENDLESS)
def endless(scope: Scope) -> Iterator[Finding]:
    fleet = fleets.of(scope)
    if 0 < fleet.settings.sync_timeout_seconds <= _PATIENCE_SECONDS:
        return
    watches_starts = argo.START_MINUTES in fleet.settings.health_check("batch", "Job")
    for application in fleet.synced:
        for hook in application.resources:
            if not (is_hook(hook.manifest) and _is_own_job(hook) and runs_in_a_sync(hook.manifest)):
                continue
            if watches_starts and get_annotation(hook.manifest, argo.START_MINUTES):
                continue
            if not (deadline := _deadline(hook)):
                message = "it has no deadline, so a missing image holds up every later commit."
                yield ENDLESS.at(hook, f"{message} Set activeDeadlineSeconds.", ("spec",))
            elif _keeps_its_image(application, hook):
                yield from _retries(application, hook, deadline)


def _is_own_job(hook: Resource) -> bool:
    """A chart's hooks are not the user's to edit."""
    return hook.id[:2] in (("batch", "Job"), ("", "Pod")) and not hook.chart


def _is_awaited_blindly(fleet: Fleet, application: Application) -> bool:
    script = fleet.settings.health_check(*argoproj.APPLICATION)
    return bool(application.parent and not application.sample and script and "operationState" not in script)


def _deadline(hook: Resource) -> int:
    """In seconds, or 0. A pod's own deadline starts anew with each try of its Job."""
    spec = get_map(hook.manifest, "spec")
    tries = get_int(spec, "backoffLimit", default=6) + 1
    return get_int(spec, "activeDeadlineSeconds") or get_int(spec, "template", "spec", "activeDeadlineSeconds") * tries


def _keeps_its_image(application: Application, hook: Resource) -> bool:
    """A retry may take Git's newest revision, but never the Application's newest options."""
    options = [get_strings(source, "kustomize", "images") for source in sources.of(application.manifest)]
    pinned = {Image.parse(image.rpartition("=")[2]).name for images in options for image in images}
    used = {Image.parse(str(each.get("image"))).name for each in objects.containers(hook.manifest)}
    return application.sample and bool(pinned & used)


def _retries(application: Application, hook: Resource, deadline: int) -> Iterator[Finding]:
    limit = automation.retry_limit(application.manifest)
    if limit < 0 or deadline * (limit + 1) > _PATIENCE_SECONDS:
        wait = "for ever" if limit < 0 else f"for {deadline * (limit + 1) // 60} minutes"
        message = f"retries keep its image, so a missing one holds up the next push {wait}."
        yield ENDLESS.at(hook, f"{message} Lower the retry limit or the deadline.", ("spec", "activeDeadlineSeconds"))
