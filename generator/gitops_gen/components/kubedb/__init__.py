"""The KubeDB operator. Databases belong to the units that use them: see `databases`."""

from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.components.kubedb import catalog
from gitops_gen.components.kubedb.databases import KubeDbDatabases
from gitops_gen.components.kubedb.engines import ENGINES
from gitops_gen.components.kubedb.settings import KubeDb
from gitops_gen.components.shared import appscode
from gitops_gen.model.site import Environment
from gitops_gen.model.units import CRDS_AND_ROLES, WEBHOOKS, Chart

_KUBESTASH_CRDS = ("addons.addons.kubestash.com", "functions.addons.kubestash.com")


def _companions(settings: KubeDb, env: Environment) -> list[str]:
    if not (settings.managed and env.is_admin):
        return []
    return [appscode.ROLES, "cert-manager", *([] if settings.backups == "none" else [settings.backups])]


def build(settings: KubeDb, ctx: Context) -> None:
    if not ctx.managed:
        backups = {"kubestash": " and KubeStash", "stash": " and Stash Enterprise", "none": ""}[settings.backups]
        ctx.requires(f"KubeDB{backups}")
        return
    values = {
        "global": {"featureGates": {"Elasticsearch": False, "Kafka": False}, **appscode.for_distribution(ctx)},
        # By default a database that arrives while the webhook is down gets no defaults and no checks.
        "kubedb-webhook-server": {"apiserver": appscode.STABLE_CERTIFICATES | {"webhook": {"failurePolicy": "Fail"}}},
        "petset": {"apiserver": appscode.STABLE_CERTIFICATES},
        "sidekick": {"apiserver": appscode.STABLE_CERTIFICATES},
        "kubedb-kubestash-catalog": {"enabled": settings.backups == "kubestash"},
    }
    unit = appscode.install(ctx, "KubeDB", values, needs=_companions(settings, ctx.env))
    appscode.allow_ca_injection(ctx, unit, "kubedb-webhook-server", "petset")
    appscode.disown(unit, *appscode.CERT_MANAGER_CRDS, *(_KUBESTASH_CRDS if settings.backups == "kubestash" else ()))


_KINDS = (
    *(f"catalog.kubedb.com/{engine.kind}Version" for engine in ENGINES.values()),
    "addons.kubestash.com/Addon",
    "addons.kubestash.com/Function",
    "apps.k8s.appscode.com/PlacementPolicy",
)
COMPONENT = Component(
    "kubedb",
    KubeDb,
    build,
    chart=Chart(
        appscode.REPOSITORY, "kubedb", catalog.RELEASE, (*CRDS_AND_ROLES, *WEBHOOKS, *_KINDS), kubernetes=("1.26", None)
    ),
    implies=_companions,
    backend=KubeDbDatabases(),
    health_groups=("kubedb.com",),
)
