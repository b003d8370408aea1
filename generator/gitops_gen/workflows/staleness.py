"""Whether the generated files still follow the input. Most commands read those files, as Argo CD does."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from gitops_gen.errors import UserError
from gitops_gen.model.files import GENERATED_FOLDERS
from gitops_gen.model.findings import Unchecked
from gitops_gen.model.site import Site

_APP_FILE = re.compile(r"apps/([^/]+)/app\.ya?ml")


def files(site: Site, environments: Sequence[str]) -> list[str]:
    from gitops_gen.render import tree, writing  # slow to import, and not needed for a path on its own

    return writing.plan(site.root, tree.render(site, tuple(environments))).paths


def check(site: Site, environments: Sequence[str]) -> list[Unchecked]:
    stale = files(site, environments)
    others = f" and {len(stale) - 1} more" if stale[1:] else ""
    return [Unchecked(f"{stale[0]}{others}", "stale. Run `gitops-gen render`.")] if stale else []


def site_if_rendered(root: Path, changed: Collection[str]) -> Site | None:
    """The site with only the edited apps, if no other input changed and their output is fresh.

    That is the everyday change, and rendering all the other apps would take most of a diff's time. An app's files do
    not depend on other apps. On any doubt the answer is None, and `check` decides.
    """
    from gitops_gen.render import tree
    from gitops_gen.site import loading

    apps = set()
    for file in changed:
        if file.partition("/")[0] in GENERATED_FOLDERS:
            continue
        app_file = _APP_FILE.fullmatch(file)
        if not app_file or not (root / file).exists() or app_file[1] in apps:
            return None
        apps.add(app_file[1])
    if not apps:
        return None
    with suppress(UserError, OSError):
        site = loading.load(root, only_apps=apps)
        wanted = tree.render(site).files
        # Its Application is left over if the app has left an environment, or dropped a part such as its bucket.
        applications: list[Path] = []
        for app in apps:
            applications += [*root.glob(f"argocd/*/{app}.yaml"), *root.glob(f"argocd/*/{app}-*.yaml")]
        fresh = all(
            (root / path).is_file() and (root / path).read_bytes() == content for path, content in wanted.items()
        )
        if fresh and all(file.relative_to(root).as_posix() in wanted for file in applications):
            return site
    return None
