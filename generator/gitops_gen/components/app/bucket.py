"""An app's bucket. The variables that start with AWS_ are those that S3 clients read by themselves."""

from gitops_gen.components.app.pods import Supplies, variable
from gitops_gen.components.app.settings import App
from gitops_gen.components.context import Context
from gitops_gen.components.shared import authorities, buckets, containers
from gitops_gen.model.units import Unit

_CA_FILE = "/etc/s3/ca.crt"


def supply(ctx: Context, app: App, supplies: Supplies) -> None:
    if not app.bucket:
        return
    place = buckets.locate(ctx, app.bucket)
    texts = {
        "S3_BUCKET": place.bucket,
        "S3_PREFIX": place.prefix,
        "AWS_ENDPOINT_URL": place.endpoint,
        "AWS_REGION": place.region,
    }
    if place.ca:
        texts["AWS_CA_BUNDLE"] = _CA_FILE
        supplies.secret_files[_CA_FILE] = (f"{ctx.name}-bucket-ca", authorities.KEY)
    ours = [variable(name, text) for name, text in texts.items()]
    ours += [containers.secret_variable(key, f"{ctx.name}-bucket", key) for key in buckets.CREDENTIALS]
    supplies.variables += [each for each in ours if each["name"] not in app.secrets]


def add(ctx: Context, unit: Unit, app: App) -> None:
    if app.bucket:
        place = buckets.add_bucket(ctx, unit, app.bucket, ("bucket",), f"{ctx.name}-bucket")
        authorities.add_secret(unit, f"{ctx.name}-bucket-ca", place.ca, ("bucket",))
