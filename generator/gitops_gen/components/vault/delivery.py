"""How any unit gets a Secret from Vault. It logs in as one ServiceAccount, with one role that reads only its paths."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gitops_gen.components.context import Context
from gitops_gen.components.shared import authorities
from gitops_gen.components.vault.settings import Vault
from gitops_gen.kube import objects
from gitops_gen.kube.objects import FieldPath, Manifest, compact
from gitops_gen.model import argo
from gitops_gen.model.secrets import SecretKey, SecretPath, VaultAccess
from gitops_gen.model.settings import OnRemove
from gitops_gen.model.site import Environment
from gitops_gen.model.units import Unit

API_VERSION = "secrets.hashicorp.com/v1beta1"


def path_of(env: Environment, owner: str, part: str = "") -> SecretPath:
    """Where an app's or a component's secrets are. A `part` has a path of its own, so it can be granted alone."""
    settings = env.component(Vault) or Vault.model_construct()
    path = "/".join(filter(None, (settings.path.replace("{env}", env.name).replace("{app}", owner), part)))
    return SecretPath(mount_of(env, settings), path, env.name, owner)


def mount_of(env: Environment, settings: Vault) -> str:
    return settings.mount.replace("{env}", env.name)


def auth_mount_of(env: Environment, settings: Vault) -> str:
    return settings.auth_mount.replace("{env}", env.host.name)


def vault_namespace_of(env: Environment, settings: Vault) -> str | None:
    return settings.vault_namespace and settings.vault_namespace.replace("{env}", env.host.name)


def server_namespace(env: Environment) -> str:
    return getattr(env.platform.get("vault-server"), "namespace", None) or "vault"


def port_forward(env: Environment) -> str:
    """The command with which a person reaches Vault in the cluster."""
    return f"kubectl --namespace {server_namespace(env)} port-forward service/vault-active 8200"


def address_of(env: Environment, settings: Vault) -> str:
    scheme = "https" if settings.server and settings.server.tls_secret else "http"
    return settings.address or f"{scheme}://vault-active.{server_namespace(env)}.svc:8200"


def role_prefix(env: Environment) -> str:
    """No name holds an underscore, so a role's or a policy's name says whose it is."""
    return f"{env.site.header.name}_{env.name}_"


def deliver(
    ctx: Context,
    unit: Unit,
    name: str,
    keys: Sequence[SecretKey],
    at: FieldPath = (),
    *,
    path: SecretPath | None = None,
    templates: Mapping[str, str] = {},
    restarts: Iterable[Manifest] = (),
    secret_type: str | None = None,
    on_remove: OnRemove = "delete",
) -> None:
    """Has the operator keep the Secret `name` in the unit's namespace.

    It holds `keys` as they are or, with `templates`, only the keys that those Go templates make from them.
    `restarts` are the workloads to roll when a value changes; if that list can change, use the module `restarts`.
    `on_remove` keeps a Secret that kept data needs.
    """
    if not (path := grant(ctx, unit, keys, at, path)):
        return
    transformation = {
        "excludeRaw": True,
        "includes": None if templates else patterns(key.name for key in keys),
        "excludes": [".*"] if templates else None,
        "templates": {key: {"text": text} for key, text in templates.items()},
    }
    destination = {"name": name, "create": True, "type": secret_type, "transformation": compact(transformation)}
    spec = {
        "vaultAuthRef": unit.name,
        "type": "kv-v2",
        "mount": path.mount,
        "path": path.path,
        "refreshAfter": "60s",
        "destination": compact(destination),
        "rolloutRestartTargets": targets(restarts),
    }
    marks = argo.quiet_protection(on_remove)
    unit.add(
        objects.make(API_VERSION, "VaultStaticSecret", name, unit.namespace, annotations=marks, spec=compact(spec)), at
    )


def grant(
    ctx: Context, unit: Unit, keys: Sequence[SecretKey], at: FieldPath = (), path: SecretPath | None = None
) -> SecretPath | None:
    """Lets the unit's role read a path, by default its own. Returns None if the site has no Vault."""
    if not (settings := ctx.env.component(Vault)):
        if not ctx.env.is_faulty(("platform", "vault")):
            ctx.refuse(at, f'"{ctx.name}" keeps secrets in Vault. Add `vault: {{address: ...}}` to the platform.')
        return None
    path = path or path_of(ctx.env, ctx.name)
    known = (unit.vault or _log_in(ctx, unit, settings)).paths.setdefault(path, [])
    known += [key for key in keys if key.name not in {other.name for other in known}]
    return path


def patterns(keys: Iterable[str]) -> list[str]:
    return [f"^{re.escape(key)}$" for key in keys]


def targets(workloads: Iterable[Manifest]) -> list[Manifest]:
    return [{"kind": each["kind"], "name": each["metadata"]["name"]} for each in workloads]


def value(key: str) -> str:
    """A key's value, in a template."""
    return f'{{{{ get .Secrets "{key}" }}}}'


def literal(text: str) -> str:
    """Text that stays as it is, in a template."""
    return text.replace("{{", '{{ "{{" }}')


def authority_secret(unit_name: str) -> str:
    return f"{unit_name}-vault-ca"


def _log_in(ctx: Context, unit: Unit, settings: Vault) -> VaultAccess:
    role = role_prefix(ctx.env) + unit.name
    is_app = unit.role == "app" and unit.name == ctx.name
    unit.vault = VaultAccess(role, unit.name if is_app else f"{unit.name}-vault", unit.namespace)
    unit.needs.add("vault")
    if not is_app:
        account = objects.make("v1", "ServiceAccount", unit.vault.service_account, unit.namespace)
        unit.add(account | {"automountServiceAccountToken": False})
    connection = {
        "address": address_of(ctx.env, settings),
        "skipTLSVerify": False,
        "caCertSecretRef": _authority(ctx, unit, settings),
    }
    unit.add(objects.make(API_VERSION, "VaultConnection", unit.name, unit.namespace, spec=compact(connection)))
    login = {"role": role, "serviceAccount": unit.vault.service_account, "audiences": [settings.audience]}
    auth = {
        "vaultConnectionRef": unit.name,
        "namespace": vault_namespace_of(ctx.env, settings),
        "method": "kubernetes",
        "mount": auth_mount_of(ctx.env, settings),
        "kubernetes": login,
    }
    unit.add(objects.make(API_VERSION, "VaultAuth", unit.name, unit.namespace, spec=compact(auth)))
    return unit.vault


def _authority(ctx: Context, unit: Unit, settings: Vault) -> str | None:
    certificates = authorities.read(replace(ctx, section="platform", name="vault"), settings.ca)
    return authorities.add_secret(unit, authority_secret(unit.name), certificates, ())
