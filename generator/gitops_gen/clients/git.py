"""The doorway to Git."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import git


def committed(root: Path, paths: Iterable[str]) -> dict[str, bytes]:
    """What HEAD holds of these files; nothing outside a repository or before its first commit."""
    contents = {}
    with suppress(git.InvalidGitRepositoryError, ValueError), git.Repo(root, search_parent_directories=True) as repo:
        tree, top = repo.head.commit.tree, Path(repo.working_dir).resolve()
        for path in paths:
            with suppress(KeyError):
                contents[path] = (tree / (root / path).relative_to(top).as_posix()).data_stream.read()
    return contents
