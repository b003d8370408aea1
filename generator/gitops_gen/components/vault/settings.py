from typing import Annotated

from gitops_gen.components.component import PlatformSettings
from gitops_gen.model.settings import Url, matching, must

_SEGMENTS = r"(?!.*(^|/)\.\.?(/|$))([\w.-]|{placeholders})+(/([\w.-]|{placeholders})+)*"
_REMEDY = "Use letters, digits, dashes and dots, with / between the parts."
Mount = Annotated[str, matching(_SEGMENTS.format(placeholders=r"\{env\}"), "a Vault mount", _REMEDY)]
PathPattern = Annotated[
    str,
    matching(_SEGMENTS.format(placeholders=r"\{env\}|\{app\}"), "a Vault path", _REMEDY),
    must(lambda path: "{app}" in path, "a path for each app", "Put {app} in it."),
]


class Vault(PlatformSettings):
    """Where secrets are kept, and how pods get them."""

    address: Url
    """Vault's address, as pods reach it."""
    mount: Mount = "secret"
    """The KV version 2 mount."""
    auth_mount: Mount = "kubernetes-{env}"
    """The Kubernetes auth mount. `{env}` is the environment that owns the cluster."""
    path: PathPattern = "{env}/{app}"
    """Where an app's or a component's secrets are, below the mount."""
    audience: str = "vault"
    """The audience of the tokens that pods log in with."""
    ca: str | None = None
    """A PEM file with the authority that signed Vault's certificate, if it is a private one."""
