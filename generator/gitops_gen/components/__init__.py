"""Settings to objects. Each folder is a component and exports `COMPONENT`; there is no list to edit.

The modules beside the folders are what components share.
"""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from typing import Any

from gitops_gen.components.component import Component
from gitops_gen.model.site import Environment

_NOT_NAMED_IN_PLATFORM = ("app", "custom", "job", "project")


@cache
def platform() -> dict[str, Component[Any]]:
    """The components that `platform` can name."""
    folders = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in folders if name not in _NOT_NAMED_IN_PLATFORM]
    return {module.COMPONENT.name: module.COMPONENT for module in modules}


def implied(env: Environment, name: str) -> Iterable[str]:
    """The components that come with this one."""
    return platform()[name].implies(env.platform[name], env) if name in platform() else ()
