"""The Applications that an ApplicationSet makes, as far as files can tell."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator

from gitops_gen.argocd import argoproj
from gitops_gen.build import chart_store, templates
from gitops_gen.build.checkout import SourceUnavailable, is_under, join, refusal
from gitops_gen.build.planning import Planner
from gitops_gen.kube import yaml
from gitops_gen.kube.fields import get_list, get_map
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.units import ReviewCopy

MAX_APPLICATIONS = 5000


def is_for_merge_requests(manifest: Manifest) -> bool:
    generators = get_list(manifest, "spec", "generators")
    nested = [inner for each in generators for inner in get_list(each, "matrix", "generators")]
    return any(dig(each, "pullRequest") is not None for each in generators + nested)


def expand(planner: Planner, resource: Resource, copy: ReviewCopy) -> list[Manifest]:
    """`copy` is the one merge request that is taken to be open. Raises InputError and SourceUnavailable."""
    spec = dig(resource.manifest, "spec")
    go, strict = bool(dig(spec, "goTemplate")), "missingkey=error" in get_list(spec, "goTemplateOptions")
    expansion, made = _Expansion(planner, copy, go), []
    try:
        for generator in get_list(spec, "generators"):
            template = chart_store.merge(get_map(spec, "template"), _own_template(generator))
            for parameters in expansion.parameters(generator):
                filled = templates.fill(template, parameters, go=go, strict=strict)
                if patch := dig(spec, "templatePatch"):
                    text = templates.fill(str(patch), parameters, go=go, strict=strict)
                    filled = chart_store.merge(filled, get_map(yaml.load(text, resource.origin.file)))
                metadata = get_map(filled.get("metadata")) | {"namespace": resource.id.namespace}
                made.append(
                    {"apiVersion": argoproj.API_VERSION, "kind": "Application"} | filled | {"metadata": metadata}
                )
    except templates.MissingParameter as error:
        message = f'the template uses "{error}", which a generator does not give. Correct the name, or add it.'
        raise refusal(resource.origin, message) from None
    return made


def _own_template(generator: object) -> Manifest:
    """A generator may override parts of the ApplicationSet's template."""
    for kind in ("list", "git", "matrix", "pullRequest"):
        if template := get_map(generator, kind, "template"):
            return _without_empty_texts(template)
    return {}


def _without_empty_texts(template: Manifest) -> Manifest:
    """To Argo CD an empty text is an absent one, and its controller writes `project: ""` back into generators."""
    kept = {key: value for key, value in template.items() if value != ""}
    return {key: _without_empty_texts(value) if isinstance(value, dict) else value for key, value in kept.items()}


class _Expansion:
    def __init__(self, planner: Planner, copy: ReviewCopy, go: bool) -> None:
        self.planner, self.copy, self.go = planner, copy, go

    def parameters(self, generator: object) -> list[Manifest]:
        kind = next((key for key in get_map(generator) if key != "selector"), "empty")
        settings = get_map(dig(generator, kind))
        if kind == "list" and not settings.get("elementsYaml"):
            found = list(map(get_map, get_list(settings, "elements")))
        elif kind == "git":
            found = list(self._git(settings))
        elif kind == "pullRequest":
            found = [self._merge_request()]
        elif kind == "matrix" and len(pair := get_list(settings, "generators")) == 2:
            found = []
            for first in self.parameters(pair[0]):
                found += [second | first for second in self.parameters(templates.fill(pair[1], first, go=self.go))]
                if len(found) > MAX_APPLICATIONS:
                    raise SourceUnavailable(f"it makes more than {MAX_APPLICATIONS:,} Applications")
        else:
            raise SourceUnavailable(f"what its {kind} generator gives is not known offline")
        if values := settings.get("values"):
            found = [each | {"values": templates.fill(values, each, go=self.go)} for each in found]
        return [each for each in found if _selected(dig(generator, "selector"), templates.flatten(each))]

    def _merge_request(self) -> Manifest:
        commit = {
            "head_sha": self.copy.sha,
            "head_short_sha": self.copy.short_sha,
            "head_short_sha_7": self.copy.sha[:7],
        }
        words = dict.fromkeys(("title", "author", "branch", "branch_slug"), "sample")
        return (
            {"number": self.copy.mr, "target_branch": "main", "target_branch_slug": "main", "labels": []}
            | commit
            | words
        )

    def _git(self, settings: Manifest) -> Iterator[Manifest]:
        checkout, by_folder = self.planner.checkout, bool(settings.get("directories"))
        entries = get_list(settings, "directories" if by_folder else "files")
        wanted = [str(dig(entry, "path")) for entry in entries if not dig(entry, "exclude")]
        unwanted = [str(dig(entry, "path")) for entry in entries if dig(entry, "exclude")]
        starts = [re.split(r"[^/]*[*?\[]", pattern)[0] for pattern in wanted]
        if not any(self.planner.is_here(settings, start) for start in starts):
            raise SourceUnavailable(f"its generator reads another repository or revision, {settings.get('repoURL')}")
        if not all(is_under(posixpath.normpath(start), checkout.folder) for start in starts):
            raise SourceUnavailable(f"its generator reads outside {checkout.folder}, the folder of the site")
        matches = _matches_folder if by_folder else _matches_file
        for folder, subfolders, files in checkout.walk("."):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            for own in [folder] if by_folder else files:
                path = posixpath.normpath(join(checkout.folder, own))
                if (
                    path == "."
                    or not any(matches(path, each) for each in wanted)
                    or any(matches(path, each) for each in unwanted)
                ):
                    continue
                place = self._place(
                    posixpath.normpath(join(checkout.folder, folder)),
                    None if by_folder else posixpath.basename(path),
                    settings.get("pathParamPrefix"),
                )
                content: object = {} if by_folder else next((each.data for each in checkout.documents(own)), {})
                yield from (get_map(item) | place for item in (content if isinstance(content, list) else [content]))

    def _place(self, folder: str, file: str | None, prefix: object) -> Manifest:
        names = {"basename": posixpath.basename(folder)} | ({"filename": file} if file else {})
        names |= {f"{key}Normalized": templates.normalise(name) for key, name in names.items()}
        if self.go:
            place: Manifest = {"path": {"path": folder, "segments": folder.split("/"), **names}}
        else:
            place = {"path": folder} | {f"path.{key}": name for key, name in names.items()}
            place |= {f"path[{index}]": segment for index, segment in enumerate(folder.split("/"))}
        return {str(prefix): place} if prefix else place


def _matches_folder(path: str, pattern: str) -> bool:
    steps, patterns = path.split("/"), pattern.split("/")
    return len(steps) == len(patterns) and all(map(fnmatch.fnmatchcase, steps, patterns))


def _matches_file(path: str, pattern: str) -> bool:
    """As Git's pathspecs, in which `*` crosses slashes."""
    return fnmatch.fnmatchcase(path, pattern)


def _selected(selector: object, labels: dict[str, str]) -> bool:
    for term in get_list(selector, "matchExpressions"):
        value, operator = labels.get(str(dig(term, "key"))), dig(term, "operator")
        holds = value in get_list(term, "values") if operator in ("In", "NotIn") else value is not None
        if holds != (operator in ("In", "Exists")):
            return False
    return all(labels.get(key) == value for key, value in get_map(dig(selector, "matchLabels")).items())
