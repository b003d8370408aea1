"""Plain manifests: an Application's directory source, or files that were named or found."""

import fnmatch
import re
from typing import Any

from gitops_gen.build import plans
from gitops_gen.build.checkout import MANIFEST_ENDINGS, Checkout, Document, SourceUnavailable
from gitops_gen.build.plans import Output, SourcePlan
from gitops_gen.errors import InputError, Problem
from gitops_gen.kube.objects import dig

_SKIP_MARK = b"+argocd:skip-file-rendering"


def plan(checkout: Checkout, folder: str, options: Any) -> SourcePlan:
    """As Argo CD reads a directory. `options` is the source's `directory`."""
    include, exclude = dig(options, "include", default=""), dig(options, "exclude", default="")
    files = []
    for _, subfolders, found in checkout.walk(folder):
        for file in found:
            name = file.removeprefix(f"{folder}/")
            if (not include or _matches(str(include), name)) and not _matches(str(exclude), name):
                files.append(file)
        if not dig(options, "recurse"):
            subfolders.clear()
    if any(file.endswith(".jsonnet") for file in files):
        raise SourceUnavailable("Jsonnet is not evaluated")
    planned = plan_files(checkout, [file for file in files if file.endswith(MANIFEST_ENDINGS)])
    planned.folder, planned.lists_folder = folder, True
    return planned


def plan_files(checkout: Checkout, files: list[str], *, found: bool = False) -> SourcePlan:
    """`found` files were met on a walk, among others that are nobody's manifests."""

    def run() -> Output:
        output = Output()
        for file in files:
            try:
                if _SKIP_MARK not in checkout.read(file):
                    before = len(output.documents)
                    _add(output, checkout.documents(file), found)
                    if len(output.documents) > before:
                        output.repeated_keys += checkout.repeated_keys(file)
            except InputError as error:
                output.failures += error.problems
        return output

    return SourcePlan(run, files, lambda: ["files", found], verbatim=True)


def _add(output: Output, documents: list[Document], found: bool) -> None:
    for document in plans.unpack(documents):
        data = document.data if isinstance(document.data, dict) else {}
        missing = [key for key in ("apiVersion", "kind") if not (data.get(key) and isinstance(data[key], str))]
        if not missing:
            if not found or ("metadata" in data or "spec" in data or "." not in data["apiVersion"]):
                output.documents.append(document)
        elif "metadata" in data and (len(missing) == 1 or not found):
            output.failures.append(Problem(document.origin, f'this object has no "{missing[0]}". Add it.'))


def _matches(pattern: str, name: str) -> bool:
    """A glob in which `*` crosses slashes and braces list alternatives."""
    if braces := re.search(r"\{([^{}]*)\}", pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        return pattern.count("{") < 8 and any(_matches(before + each + after, name) for each in braces[1].split(","))
    return fnmatch.fnmatchcase(name, pattern)
