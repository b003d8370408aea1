"""Jinja2 for plain text: nothing is escaped, and an unknown name is an error. It is slow to import, so import late."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2


def in_folder(folder: Path, **filters: Callable[[Any], str]) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= filters
    return templates
