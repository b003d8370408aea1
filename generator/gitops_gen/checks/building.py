"""What goes wrong before there is an object to judge. The build and the workflow find these; here they are declared."""

from collections.abc import Iterator

from gitops_gen.build import plans
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.model.findings import Finding, Unchecked

BUILD_FAILED = Rule(
    plans.BUILD_FAILED,
    "error",
    "Argo CD cannot render the source, so it stops syncing the whole Application.",
    "Correct the file that the message names.",
)
IDLE_PATCH = Rule(
    plans.IDLE_PATCH,
    "warning",
    "kustomize passes over a patch whose target selects nothing, so the change never reaches the cluster.",
    "Correct the target, or remove the patch.",
)
DUPLICATE_KEY = Rule(
    plans.DUPLICATE_KEY,
    "error",
    "Of a key that a plain manifest repeats, the first value is lost without a word. kustomize refuses such a file.",
    "Keep one of the two. If they begin two objects or list items, put `---` or `-` between them.",
)
STALE_OUTPUT = Rule(
    "stale-output",
    "error",
    "Argo CD syncs the generated files, so it would not apply what the input says.",
    "Run `gitops-gen render` and commit the result.",
)
SITE_FOLDER = Rule(
    "site-folder",
    "error",
    "Argo CD's paths start at the top of the repository, so it misses a site that is not where `folder` says.",
    "Set `folder` in site.yaml to the site's place in the repository, and render.",
)
UNKNOWN_WAIVER = Rule(
    "waiver-unknown-rule",
    "warning",
    "A waiver for a rule that does not exist lets nothing pass.",
    "Use the id that the finding shows.",
)


@check(BUILD_FAILED, IDLE_PATCH, DUPLICATE_KEY, STALE_OUTPUT, SITE_FOLDER, UNKNOWN_WAIVER)
def faults(scope: Scope) -> Iterator[Finding | Unchecked]:
    yield from scope.build.faults.findings
    yield from scope.build.faults.unchecked
