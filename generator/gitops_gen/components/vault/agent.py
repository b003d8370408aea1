"""What a pod says to have the injector's agent write secrets as files."""

from collections.abc import Mapping

from gitops_gen.components.vault import paths
from gitops_gen.components.vault.settings import Vault
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.site import Environment

FOLDER = "/vault/secrets"
LABEL = "gitops-gen/vault-agent"
CPU, MEMORY = "100m", "128Mi"
_TOKEN_VOLUME = "vault-token"


def inject(env: Environment, owner: str, pod: Manifest, files: Mapping[str, str], containers: list[str]) -> None:
    """Changes a pod template of an app. `files` has the key for each file below FOLDER."""
    settings = env.component(Vault)
    assert settings
    spec, path = pod["spec"], paths.path_of(env, owner)
    says = {
        "agent-inject": "true",
        "agent-inject-containers": ",".join(containers),
        "agent-init-first": "true",
        # An agent that stayed would keep a Job from ending.
        "agent-pre-populate-only": "true" if spec.get("restartPolicy") == "Never" else None,
        "agent-service-account-token-volume-name": _TOKEN_VOLUME,
        # Said here too, since the injector may be the cluster's own.
        **{f"agent-{side}-cpu": CPU for side in ("requests", "limits")},
        **{f"agent-{side}-mem": MEMORY for side in ("requests", "limits")},
        "service": paths.address_of(env, settings),
        "namespace": paths.vault_namespace_of(env, settings),
        "auth-path": f"auth/{paths.auth_mount_of(env, settings)}",
        "role": paths.role_prefix(env) + owner,
        "tls-secret": settings.ca and paths.authority_secret(owner),
        "ca-cert": settings.ca and "/vault/tls/ca.crt",
    }
    source = f"{path.mount}/data/{path.path}"
    # Numbered, since a key need not be valid in an annotation's name.
    for number, (file, key) in enumerate(files.items()):
        says[f"agent-inject-secret-{number}"] = source
        says[f"agent-inject-file-{number}"] = file.removeprefix(f"{FOLDER}/")
        # Of a key that is missing, `index` alone would write "<no value>"; trimPrefix fails on it.
        text = f'{{{{ index .Data.data "{key}" | trimPrefix "" }}}}'
        says[f"agent-inject-template-{number}"] = f'{{{{ with secret "{source}" }}}}{text}{{{{ end }}}}'
    metadata = pod["metadata"]
    ours = {f"vault.hashicorp.com/{name}": text for name, text in compact(says).items()}
    metadata["annotations"] = ours | metadata.get("annotations", {})
    metadata["labels"] = metadata["labels"] | {LABEL: "true"}
    token = {"serviceAccountToken": {"audience": settings.audience, "expirationSeconds": 3600, "path": "token"}}
    spec.setdefault("volumes", []).append({"name": _TOKEN_VOLUME, "projected": {"sources": [token]}})
