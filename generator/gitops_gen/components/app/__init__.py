"""An app of `apps/`."""

from gitops_gen.components import custom, manifests
from gitops_gen.components.app import bucket, database, placeholders, review_quota, secrets, workloads
from gitops_gen.components.app.pods import Supplies
from gitops_gen.components.app.settings import App
from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.kube import objects
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import compact
from gitops_gen.model import argo


def build(app: App, ctx: Context) -> None:
    if not (app.workloads or app.chart or app.path or app.manifests or app.database or ctx.env.is_faulty(ctx.at)):
        ctx.refuse((), f'"{ctx.name}" runs nothing. Give it "workloads", "path" or "chart".')
    unit = ctx.unit(namespace=placeholders.namespace(ctx, app), pod_security=app.pod_security, needs=["policies"])
    unit.namespace_labels = {argo.APP_LABEL: ctx.name, argo.ENVIRONMENT_LABEL: ctx.env.name}
    if ctx.copy:
        unit.on_remove = "delete"
    if app.quota and not ctx.copy:
        unit.add(objects.make("v1", "ResourceQuota", ctx.name, unit.namespace, spec={"hard": app.quota}), ("quota",))
    if app.workloads or app.secrets or app.pull_secrets or app.database or app.bucket:
        account = objects.make("v1", "ServiceAccount", ctx.name, unit.namespace, automountServiceAccountToken=False)
        unit.add(account)

    supplies = Supplies(placeholders.image(ctx, app))
    secrets.supply(ctx, app, supplies)
    database.supply(ctx, unit, app, supplies)
    bucket.supply(ctx, app, supplies)
    restarts = [made for name in app.workloads if (made := workloads.add(ctx, unit, app, name, supplies))]
    secrets.deliver(ctx, unit, app, restarts)
    database.add(ctx, unit, app, restarts)
    bucket.add(ctx, unit, app, restarts)

    if app.chart:
        custom.install(ctx, unit, app.chart)
    if app.path:
        manifests.add(ctx, unit, app.path, ("path",))
    if ctx.copy:
        review_quota.add(unit, app.quota)
    image = Image.parse(supplies.image)
    retagged = compact({"name": image.name, "newTag": image.tag or None, "digest": image.digest or None})
    unit.kustomize = compact({"namespace": unit.namespace, "images": [retagged] if len(retagged) > 1 else None})


COMPONENT = Component("app", App, build)
