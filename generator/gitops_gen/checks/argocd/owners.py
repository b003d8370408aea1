"""One owner an object. Two Applications that hold one take it from each other at every sync."""

from collections import defaultdict
from collections.abc import Iterator

from gitops_gen.argocd.hooks import is_hook, runs_in_a_sync
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd import ignoring
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.objects import Identity
from gitops_gen.model.built import Application, Resource
from gitops_gen.model.findings import Finding

SHARED = Rule(
    "argocd-shared-object",
    "error",
    "Two Applications that hold one object overwrite each other, and either may prune it. For CRDs nothing warns.",
    "Keep it in one. For a copy that a chart ships, ignore `/spec` there, with `RespectIgnoreDifferences=true`.",
)
REPEATED = Rule(
    "argocd-repeated-object",
    "warning",
    "Of two objects with one name in an Application, the later replaces the earlier whole.",
    "Remove or rename one of them.",
)


@check(SHARED)
def shared(scope: Scope) -> Iterator[Finding]:
    fleet, judged = fleets.of(scope), set(scope.build.applications)
    holders: dict[tuple[object, Identity], list[Resource]] = defaultdict(list)
    for application in fleet.applications:
        home = fleet.home(application)
        for resource in application.resources if application.manifest else ():
            if resource.id.name and not is_hook(resource.manifest):
                holders[home, resource.id].append(resource)
    for copies in holders.values():
        if len(copies) < 2:
            continue
        owners = {fleet.owner[each]: each for each in copies if not ignoring.disowns(fleet.owner[each], each)}
        if len(owners) < 2:
            continue
        # What is not judged, or is a chart's, comes first, so that the finding lands on a copy that can be edited.
        first, *others = sorted(owners, key=lambda owner: (owner in judged, not owners[owner].chart))
        for application in others:
            if application not in judged:
                continue
            original, copy = owners[first], owners[application]
            message = f'both "{first.name}" and "{application.name}" hold it, and would overwrite each other.'
            remedy = "Switch it off in one chart, or ignore it there." if copy.chart else "Remove it from one of them."
            # Applications that no root joins may be alternatives, and many repositories repeat a Namespace.
            are_joined = fleets.root(first) is fleets.root(application) and copy.id.kind != "Namespace"
            is_harmless = scope.fragment and copy.manifest == original.manifest and not are_joined
            yield SHARED.at(copy, f"{message} {remedy}", severity="warning" if is_harmless else None)


@check(SHARED)
def replaced_by_hooks(scope: Scope) -> Iterator[Finding]:
    """A hook is deleted and made anew at each sync, whoever else holds the object."""
    fleet = fleets.of(scope)
    hooks: dict[Identity, list[Application]] = defaultdict(list)
    for application in (each for each in fleet.applications if each.manifest):
        for resource in application.resources:
            if resource.id.name and is_hook(resource.manifest) and runs_in_a_sync(resource.manifest):
                hooks[resource.id].append(application)
    for resource in (each for each in scope.resources if each.id in hooks and not is_hook(each.manifest)):
        owner = fleet.owner[resource]
        for other in hooks[resource.id]:
            if owner.manifest and other is not owner and fleet.share_a_cluster(owner, other):
                message = f'"{other.name}" has it as a hook, and replaces it at each sync. Keep it in one of them.'
                yield SHARED.at(resource, message)


@check(REPEATED)
def repeated(scope: Scope) -> Iterator[Finding]:
    for application in scope.build.applications:
        seen: dict[tuple[Identity, str], Resource] = {}
        for resource in application.resources:
            # The files of a bare folder may be alternatives to each other.
            earlier = seen.setdefault((resource.id, "" if application.manifest else resource.origin.file), resource)
            if resource.id.name and not resource.chart and earlier.manifest != resource.manifest:
                source = f"the chart {earlier.chart}" if earlier.chart else earlier.origin.file
                yield REPEATED.at(resource, f"{source} holds it too, and only the later counts. Remove or rename one.")
