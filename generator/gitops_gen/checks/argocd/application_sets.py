"""ApplicationSets: templates that cannot be filled in, copies that collide, and previews that never go away."""

import re
from collections.abc import Iterator

from gitops_gen.argocd import argoproj, destinations, sources
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube.fields import all_strings, find_fields, get_list, get_map, get_str, get_strings
from gitops_gen.kube.objects import dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

TEMPLATE = Rule(
    "applicationset-template",
    "error",
    "A parameter that the generator lacks, or in the other template syntax, fails or ends up in the Application "
    "as text.",
    "Write `{{.name}}` with `goTemplate: true` and `{{name}}` without, and use the generator's parameters.",
)
COLLISION = Rule(
    "applicationset-collision",
    "error",
    "Copies with one name replace each other, and copies that hold one object overwrite and prune it for each other.",
    "Put the merge request's number in the name, and keep each copy's objects in its own namespace.",
)
PREVIEWS = Rule(
    "applicationset-previews",
    "warning",
    "By default every merge request is deployed: merged and closed ones, and those from forks.",
    "Set `pullRequestState: opened`, require a label, and keep `project` fixed.",
)
IDLE = Rule(
    "applicationset-makes-nothing",
    "warning",
    "A Git generator whose paths match nothing makes no Application, and removes those that it made before.",
    "Correct the paths. They start at the top of the repository.",
)
_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_PARAMETER = re.compile(r"\{\{-?\s*(\.?)([A-Za-z_]\w*)[\w.]*\s*-?\}\}")
# Braces that are quoted for a later template engine, or a block in which the dot is something else.
_NOT_PLAIN = re.compile(r"""[`"]\{\{|\{\{-?\s*(range|with)\b""")
_GO_WORDS = {"end", "else", "break", "continue", "now", "uuidv4", "nil", "true", "false"}
_OF_MERGE_REQUEST = """author branch branch_slug head_sha head_short_sha head_short_sha_7 labels number target_branch
    target_branch_slug title values"""


@check(TEMPLATE, COLLISION, PREVIEWS)
def templates(scope: Scope) -> Iterator[Finding]:
    for resource in scope.judged(*argoproj.APPLICATION_SET):
        yield from _parameters(resource)
        generators, name = get_list(resource.manifest, "spec", "generators"), ("spec", "template", "metadata", "name")
        is_preview = any(get_map(each, "pullRequest") for each in generators)
        is_many = is_preview or any(len(get_list(each, "list", "elements")) > 1 for each in generators)
        is_amended = dig(resource.manifest, "spec", "templatePatch") or any(
            find_fields(each, "*.template") for each in generators
        )
        if is_many and not is_amended and "{{" not in get_str(resource.manifest, *name):
            yield COLLISION.at(resource, "all its Applications would have one name. Put a parameter in it.", name)
        if is_preview:
            yield from _previews(resource)


def _parameters(resource: Resource) -> Iterator[Finding]:
    spec = get_map(resource.manifest, "spec")
    is_go, known = spec.get("goTemplate") is True, _known_parameters(get_list(spec, "generators"))
    is_strict = "missingkey=error" in get_strings(spec, "goTemplateOptions")
    for at, value in all_strings(spec.get("template"), ("spec", "template")):
        if is_go and _NOT_PLAIN.search(value):
            continue
        for match in _PARAMETER.finditer(value):
            placeholder, dot, name = match[0], match[1], match[2]
            if is_go and not dot and name not in _GO_WORDS:
                yield TEMPLATE.at(
                    resource, f"with goTemplate, {placeholder} calls a function. Put a dot before the name.", at
                )
            elif is_go != bool(dot):
                if dot and "helm" not in at and name in (known or {name}):
                    yield TEMPLATE.at(
                        resource, f"{placeholder} is a Go template. Set goTemplate: true, or drop the dot.", at
                    )
            elif known is not None and name not in known and (is_strict or "helm" not in at):
                yield TEMPLATE.at(resource, f'no generator has the parameter "{name}". {suggest(name, known)}', at)


def _known_parameters(generators: list[object]) -> set[str] | None:
    """None where files or the cluster decide them."""
    known: set[str] = set()
    for generator in generators:
        if get_map(generator, "pullRequest"):
            known |= set(_OF_MERGE_REQUEST.split())
        elif (elements := get_list(generator, "list", "elements")) and not dig(generator, "list", "elementsYaml"):
            known |= {key.partition(".")[0] for element in elements for key in get_map(element)}
        else:
            return None
    return known


def _previews(resource: Resource) -> Iterator[Finding]:
    template = ("spec", "template")
    for at, requests in find_fields(resource.manifest, "spec.generators[].pullRequest"):
        if not (gitlab := get_map(requests, "gitlab")):
            continue
        if gitlab.get("pullRequestState") != "opened":
            message = "copies of merged and closed merge requests would stay. Set pullRequestState: opened."
            yield PREVIEWS.at(resource, message, (*at, "gitlab"))
        if not gitlab.get("labels"):
            message = "every merge request would be deployed, from forks too. Require a label under labels."
            yield PREVIEWS.at(resource, message, (*at, "gitlab"))
    if "{{" in get_str(resource.manifest, *template, "spec", "project"):
        message = "a merge request's author could choose the project. Name a fixed one."
        yield PREVIEWS.at(resource, message, (*template, "spec", "project"))
    name = get_str(resource.manifest, *template, "metadata", "name")
    if "{{" in name and "number" not in name:
        message = "two merge requests can get the same name. Put the parameter number in it."
        yield COLLISION.at(resource, message, (*template, "metadata", "name"), severity="warning")


@check(TEMPLATE, COLLISION, IDLE)
def made(scope: Scope) -> Iterator[Finding]:
    """The Applications that the generators really give."""
    fleet, seen = fleets.of(scope), set()
    for application in fleet.synced:
        resource, path = fleet.declaration(application)
        at, name = (*path, "metadata", "name"), application.name
        if not path or "{{" in name or "{{" not in get_str(resource.manifest, *at):
            continue
        if not _NAME.fullmatch(name):
            message = f'it makes the name "{name}", which the API server refuses. Use lower case, digits, - and dots.'
            yield TEMPLATE.at(resource, message, at)
        elif (resource, name) in seen:
            yield COLLISION.at(resource, f'it makes the name "{name}" twice. Put another parameter in it.', at)
        seen.add((resource, name))
    faults = scope.build.faults
    accounted = {each.origin for each in fleet.synced} | {each.origin for each in faults.findings}
    for resource in scope.judged(*argoproj.APPLICATION_SET):
        if resource.origin not in accounted and all(each.object != str(resource.id) for each in faults.unchecked):
            for at, _ in find_fields(resource.manifest, "spec.generators[].git")[:1]:
                yield IDLE.at(resource, "its paths match nothing, so it makes no Application. Correct them.", at)


@check(COLLISION)
def copies(scope: Scope) -> Iterator[Finding]:
    fleet = fleets.of(scope)
    for application in (each for each in fleet.synced if each.sample):
        template, own = fleet.declaration(application).body, destinations.namespace_of(application.manifest)
        # Names, or the files themselves, may then differ from copy to copy.
        settings = ("path", "helm", "kustomize.namePrefix", "kustomize.nameSuffix")
        if any("{{" in str(find_fields(source, setting)) for source in sources.of(template) for setting in settings):
            continue
        is_own_namespace = "{{" in get_str(template, "spec", "destination", "namespace")
        for resource in application.resources:
            place = resource.id.name if resource.id.kind == "Namespace" else resource.id.namespace
            if place != own or not is_own_namespace:
                message = "the copy of every merge request would hold this same object. Give each its own namespace."
                yield COLLISION.at(resource, message, severity="warning" if scope.fragment else None)
                break
