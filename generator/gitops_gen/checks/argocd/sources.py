"""Sources and destinations that fit the Application's schema, and that Argo CD refuses or misreads."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from gitops_gen.argocd import argoproj, sources
from gitops_gen.argocd.sources import MAX_RELEASE_NAME
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd.fleet import Declaration
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube.fields import find_strings, get_annotation, get_list, get_map, get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.findings import Finding

SPEC = Rule(
    "argocd-invalid-spec",
    "error",
    "Argo CD marks an Application with an incomplete or contradictory source or destination invalid, and never "
    "syncs it.",
    "Give each source a `repoURL` and a `path`, `chart` or `ref`, and the destination a `server` or a `name`.",
)
ADDRESS = Rule(
    "argocd-repository-address",
    "error",
    "An OCI chart is `repoURL: host/path` with `chart`, or `oci://host/path/chart` with `path: .`; a mix finds "
    "nothing. GitLab redirects an address without `.git`, and Argo CD does not follow.",
    "Use one of the two OCI forms, and end a GitLab address with `.git`.",
)
REF = Rule(
    "argocd-values-ref",
    "error",
    "`$name` must start a value file's path, and name the `ref` of a Git source of the same Application.",
    "Add a source with that `ref`, and write the path from the top of its repository.",
)
STALE = Rule(
    "argocd-generate-paths",
    "warning",
    "Argo CD reuses its last render unless a file under `manifest-generate-paths` changed, so other changes never "
    "arrive.",
    "List every base, component and values file, or remove the annotation.",
)
_GITLAB = re.compile(r"https?://[^/]*gitlab[^/]*/.*")


@check(SPEC, ADDRESS, REF)
def sources_and_destinations(scope: Scope) -> Iterator[Finding]:
    failed = {finding.origin for finding in scope.build.faults.findings}  # the build has said why
    for declaration in fleets.declarations(scope):
        resource, path = declaration
        # A generator's own template, or a patch, may fill in what an ApplicationSet's template lacks.
        is_whole = not path or not (
            dig(resource.manifest, "spec", "templatePatch")
            or "template" in str(dig(resource.manifest, "spec", "generators"))
        )
        if is_whole and resource.origin not in failed:
            yield from (SPEC.at(resource, message, at) for at, message in _invalid(declaration))
            yield from (REF.at(resource, message, at) for at, message in _bad_refs(declaration))
        if get_map(declaration.body, "spec", "source") and get_list(declaration.body, "spec", "sources"):
            message = "source is ignored when sources is set. Move it into the list."
            yield SPEC.at(resource, message, (*path, "spec", "source"), severity="warning")
        for at, source in sources.with_paths(declaration.body, path):
            yield from _address(declaration, source, (*at, "repoURL"))


def _invalid(declaration: Declaration) -> Iterator[tuple[FieldPath, str]]:
    body, spec = declaration.body, (*declaration.path, "spec")
    destination = get_map(body, "spec", "destination")
    if bool(destination.get("server")) == bool(destination.get("name")):
        yield (*spec, "destination"), "a destination needs a server or a name. Give exactly one of the two."
    found = sources.with_paths(body, declaration.path)
    if not found and not dig(body, "spec", "sourceHydrator"):
        yield spec, "it has no source. Add one."
    for at, source in found:
        chart, name = get_str(source, "chart"), get_str(body, "metadata", "name")
        if not (chart or get_str(source, "path") or (get_str(source, "ref") and at[-1] != "source")):
            yield at, 'this source has no path, chart or ref. For the top of a repository, write path: ".".'
        elif chart and not dig(source, "targetRevision"):
            yield at, f'the chart "{chart}" has no version. Add targetRevision.'
        elif chart and len(name) > MAX_RELEASE_NAME and "{{" not in name and not get_str(source, "helm", "releaseName"):
            yield at, f"a name of over {MAX_RELEASE_NAME} characters is too long for Helm. Set helm.releaseName."


def _bad_refs(declaration: Declaration) -> Iterator[tuple[FieldPath, str]]:
    found, refs = sources.with_paths(declaration.body, declaration.path), set()
    for at, source in found:
        if not (ref := get_str(source, "ref")):
            continue
        if "{{" in ref:
            return
        if ref in refs or not re.fullmatch(r"[A-Za-z0-9_-]+", ref):
            yield (
                (*at, "ref"),
                f'the ref "{ref}" is used twice, or holds more than letters, digits, _ and -. Rename it.',
            )
        elif get_str(source, "chart"):
            yield (*at, "ref"), "a source with a chart cannot be a ref. Put the ref on a Git source."
        refs.add(ref)
    for at, source in found:
        for field, file in find_strings(source, "helm.valueFiles[]", at):
            first, *rest = file.split("/")
            if first.startswith("$") and first[1:] not in refs and "ARGOCD_" not in first and "{{" not in first:
                yield field, f'no source has the ref "{first[1:]}". {suggest(first[1:], refs, "Add one.")}'
            elif any(part.startswith("$") and part[1:] in refs for part in rest):
                yield field, f'in "{file}" the ref is read as a folder name. Put it first.'


def _address(declaration: Declaration, source: object, at: FieldPath) -> Iterator[Finding]:
    resource, address, chart = declaration.resource, get_str(source, "repoURL"), get_str(source, "chart")
    if "{{" in address + chart or "$" in address:
        return
    if chart and address.startswith("oci://") and not address.endswith(f"/{chart}"):
        message = f'with oci://, Argo CD does not look for "{chart}". Write repoURL: {address.removeprefix("oci://")}.'
        yield ADDRESS.at(resource, message, at)
    elif not chart and re.fullmatch(r"[\w-]+(\.[\w-]+)+/[^@:]*", address):
        message = f'without a scheme, "{address}" can only be a registry. Add "chart", or start it with its scheme.'
        yield ADDRESS.at(resource, message, at)
    elif not chart and _GITLAB.fullmatch(address) and not address.rstrip("/").endswith(".git"):
        message = "GitLab redirects this address, and Argo CD does not follow. End it with .git."
        yield ADDRESS.at(resource, message, at, severity="warning")


@check(STALE)
def generate_paths(scope: Scope) -> Iterator[Finding]:
    fleet = fleets.of(scope)
    for application in fleet.synced:
        if not (entries := get_annotation(application.manifest, argoproj.GENERATE_PATHS)):
            continue
        folders = [get_str(source, "path") for source in sources.of(application.manifest)]
        watched = [
            posixpath.normpath(posixpath.join("/", folder, entry.strip()))
            for entry in entries.split(";")
            for folder in folders
        ]
        for file in sorted({each.origin.file for each in application.resources} - {application.origin.file}):
            file = scope.environment.site.header.from_top(file) if scope.environment else file
            if not any(fnmatchcase(f"/{file}/", f"{each.rstrip('/')}/*") for each in watched):
                resource, path = fleet.declaration(application)
                remedy = f"Add its folder to {argoproj.GENERATE_PATHS}, or remove that."
                message = f"a change to {file} would not be noticed. {remedy}"
                yield STALE.at(resource, message, (*path, "metadata", "annotations", argoproj.GENERATE_PATHS))
                break
