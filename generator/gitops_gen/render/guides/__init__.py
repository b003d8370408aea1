"""A README for each environment and each project. They are generated, so they stay true."""

import re

from gitops_gen.model.site import Environment
from gitops_gen.render import documents
from gitops_gen.render.documents import Files

_HEADER = f"<!-- {documents.MARK}. Do not edit: change the input and run `gitops-gen render`. -->\n"


def files(env: Environment) -> Files:
    from gitops_gen.render.guides import environment

    texts = {f"argocd/{env.name}/README.md": environment.guide(env)}
    if env.projects and env.host is env:
        from gitops_gen.render.guides import project  # it needs Jinja2, which is slow to import

        texts |= {f"overlays/{env.name}/{name}/README.md": project.guide(env, name) for name in env.projects}
    return {path: (_HEADER + text).encode() for path, text in texts.items()}


def code(text: object) -> str:
    """A user's text as inline code, which nothing in it can end."""
    line = " ".join(str(text).split())
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
