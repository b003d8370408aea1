"""One release of the runner's chart: a manager that has one token, and starts jobs of one shape."""

import json
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gitops_gen.components import argocd
from gitops_gen.components.context import Context
from gitops_gen.components.gitlab_runner.settings import GitlabRunner
from gitops_gen.components.minio.settings import Bucket, Minio
from gitops_gen.components.s3 import S3
from gitops_gen.components.shared import authorities, buckets, containers, secrets
from gitops_gen.kube import objects
from gitops_gen.kube.objects import FieldPath, Manifest, compact, dig
from gitops_gen.model.resources import Resources
from gitops_gen.model.secrets import SecretKey
from gitops_gen.model.units import Chart, Unit

NAME, GPU_NAME = "gitlab-runner", "gitlab-runner-gpu"
CHART = Chart("https://charts.gitlab.io", "gitlab-runner", "0.86.0")
CACHE_SECRET, CACHE_CA = f"{NAME}-cache", f"{NAME}-cache-ca"
JOB_RESOURCES = {"cpu": "1", "memory": "2Gi"}
_CACHE_DAYS = 14
# The chart's default is every verb on everything in the namespace.
_RIGHTS = {
    "events": ["list", "watch"],
    "pods": ["create", "delete", "get", "list", "watch"],
    "pods/attach": ["create", "delete", "get", "patch"],
    "pods/exec": ["create", "delete", "get", "patch"],
    "pods/log": ["get", "list"],
    "secrets": ["create", "delete", "get", "update"],
    "serviceaccounts": ["get"],
    "services": ["create", "get"],
}
_HELPER = "registry.gitlab.com/gitlab-org/gitlab-runner/gitlab-runner-helper"


class Shape(NamedTuple):
    concurrent: int
    resources: Manifest
    placement: Manifest
    gpus: int = 0


def job_namespace(owner: Context, settings: GitlabRunner) -> str:
    return settings.job_namespace or f"{owner.namespace[:58]}-jobs"


def cache(owner: Context, settings: GitlabRunner) -> Bucket | None:
    if not (settings.cache or owner.env.component(Minio) or owner.env.component(S3)):
        return None
    bucket = settings.cache or Bucket()
    return bucket.model_copy(update={"expire_days": bucket.expire_days or _CACHE_DAYS})


def deployment(name: str) -> Manifest:
    return objects.make("apps/v1", "Deployment", name)


def cpu_and_memory(owner: Context, resources: Resources, defaults: dict[str, str], at: FieldPath) -> Manifest:
    complete = resources.complete(defaults)
    for name in sorted(complete["limits"].keys() - defaults.keys()):
        owner.refuse(at, f'jobs take only cpu and memory here, not "{name}". For GPUs, use "gpus".')
    return complete


def install(ctx: Context, unit: Unit, owner: Context, settings: GitlabRunner, shape: Shape) -> None:
    """`owner` is the context of `gitlab-runner`, whose settings both runners use."""
    url = settings.url or owner.env.site.header.gitlab
    jobs_of = "GPU jobs, with a tag" if shape.gpus else "jobs"
    key = SecretKey("TOKEN", "provided", f"the glrt- token of a runner that was created in {url} for {jobs_of}")
    # The chart mounts the second key too, although a glrt- token has no use for it.
    templates: dict[str, secrets.Template] = {"runner-token": secrets.Value(key.name), "runner-registration-token": ""}
    secrets.deliver(ctx, unit, f"{ctx.name}-token", [key], templates=templates, restarts=[deployment(ctx.name)])
    bucket, namespace = cache(owner, settings), job_namespace(owner, settings)
    unit.other_namespaces.add(namespace)
    runners = {
        "secret": f"{ctx.name}-token",
        "jobNamespace": namespace,
        "cache": {"secretName": CACHE_SECRET} if bucket else None,
        "config": _config(ctx, settings, shape, namespace, buckets.locate(owner, bucket, "cache") if bucket else None),
    }
    security: Manifest = dict(containers.DEFAULT_SECCOMP)
    if ctx.env.cluster.is_openshift:
        security |= {"runAsUser": None, "fsGroup": None}
    ca = settings.ca or argocd.repo_ca(owner.env, url)
    certificates, certificate_file = authorities.read(owner, ca), f"{urlsplit(url).hostname}.crt"
    values = {
        "gitlabUrl": url,
        "certsSecretName": authorities.add_secret(unit, f"{ctx.name}-ca", certificates, (), certificate_file),
        "concurrent": shape.concurrent,
        "serviceAccount": {"create": True},
        "rbac": {"create": True, "rules": [{"resources": [name], "verbs": verbs} for name, verbs in _RIGHTS.items()]},
        "podSecurityContext": security,
        "resources": containers.exactly("200m", "256Mi"),
        "runners": compact(runners),
    }
    unit.started_images.append(settings.image)
    ctx.install(unit, compact(values))


def _config(ctx: Context, settings: GitlabRunner, shape: Shape, namespace: str, cache: buckets.Location | None) -> str:
    """The chart runs this text through Helm's `tpl`. No setting that reaches it can hold a brace."""
    from gitops_gen.model import templates  # slow to import

    mirrors = ctx.env.header.mirrors
    # The runner's table has one effect for a key, and an empty one stands for all.
    effects: dict[str, str] = {}
    for toleration in dig(shape.placement, "tolerations", default=[]):
        effects[toleration["key"]] = "" if toleration["key"] in effects else toleration["effect"]
    template = templates.in_folder(Path(__file__).parent, quoted=json.dumps).get_template("config.toml.j2")
    return template.render(
        namespace=namespace,
        image=mirrors.image(settings.image),
        # The runner fills in its own version.
        helper_image=None
        if mirrors.image(_HELPER) == _HELPER
        else mirrors.image(_HELPER) + ":x86_64-v${CI_RUNNER_VERSION}",
        gpus=shape.gpus,
        resources={
            "": shape.resources,
            "service_": settings.resources.complete(JOB_RESOURCES),
            "helper_": containers.exactly("500m", "1Gi"),
        },
        node_selector=shape.placement.get("nodeSelector"),
        tolerations=effects,
        cache=cache,
        cache_ca=CACHE_CA,
    )
