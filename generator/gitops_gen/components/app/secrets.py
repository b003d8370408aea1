"""An app's own secrets and its pull secrets."""

from gitops_gen.components import containers
from gitops_gen.components.app.pods import Supplies
from gitops_gen.components.app.settings import App
from gitops_gen.components.context import Context
from gitops_gen.components.vault import agent, delivery
from gitops_gen.components.vault.settings import Vault
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.secrets import SecretKey
from gitops_gen.model.units import Unit


def secret_name(app_name: str) -> str:
    return f"{app_name}-secrets"


def supply(ctx: Context, app: App, supplies: Supplies) -> None:
    for key, secret in app.secrets.items():
        if secret.file and _injector(ctx):
            if not secret.file.startswith(f"{agent.FOLDER}/"):
                reason = f"Vault's agent writes files only in {agent.FOLDER}"
                ctx.refuse(("secrets", key, "file"), f'{reason}. Move it there, or switch "injector" off.')
            supplies.agent_files[secret.file] = key
        elif secret.file:
            supplies.secret_files[secret.file] = (secret_name(ctx.name), key)
        elif key in app.env:
            ctx.refuse(("env", key), f'"{key}" is a secret too. Remove it from "env".')
        else:
            supplies.variables.append(containers.secret_variable(key, secret_name(ctx.name), key))


def deliver(ctx: Context, unit: Unit, app: App, workloads: list[Manifest]) -> None:
    keys = [SecretKey(key, secret.source, secret.purpose, secret.length) for key, secret in app.secrets.items()]
    if keys:
        delivery.grant(ctx, unit, keys, ("secrets",))
    if synced := [key for key in keys if not (app.secrets[key.name].file and _injector(ctx))]:
        delivery.deliver(ctx, unit, secret_name(ctx.name), synced, ("secrets",), restarts=workloads)
    for name in dict.fromkeys(app.pull_secrets):
        if f"Secret/{unit.namespace}/{name}" not in ctx.env.header.provided:
            key = SecretKey(name, "provided", "the registry's login, as the text of a Docker config.json")
            templates, kind = {".dockerconfigjson": delivery.value(name)}, "kubernetes.io/dockerconfigjson"
            delivery.deliver(ctx, unit, name, [key], ("pullSecrets",), templates=templates, secret_type=kind)


def _injector(ctx: Context) -> bool:
    return bool((settings := ctx.env.component(Vault)) and settings.injector)
