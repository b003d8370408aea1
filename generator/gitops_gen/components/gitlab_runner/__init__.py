"""GitLab Runner. Jobs have a namespace of their own, so the rights to start them do not reach the runner's token."""

from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.components.gitlab_runner import manager
from gitops_gen.components.gitlab_runner.settings import GitlabRunner
from gitops_gen.components.minio.settings import ACCESS_KEY, SECRET_KEY
from gitops_gen.components.shared import authorities, buckets, secrets
from gitops_gen.kube import objects
from gitops_gen.model import argo
from gitops_gen.model.pools import GPU
from gitops_gen.model.units import Unit


def build(settings: GitlabRunner, ctx: Context) -> None:
    # The chart has nothing cluster-scoped, so a team that is not cluster admin can run it too.
    if not settings.managed:
        ctx.requires("a GitLab runner")
        return
    job_unit = _add_job_namespace(ctx, settings)
    unit = ctx.unit(pod_security="restricted", needs=[job_unit.name])
    if bucket := manager.cache(ctx, settings):
        templates = {"accesskey": secrets.Value(ACCESS_KEY), "secretkey": secrets.Value(SECRET_KEY)}
        place = buckets.add_bucket(
            ctx, unit, bucket, ("cache",), manager.CACHE_SECRET, part="cache", templates=templates
        )
        for name in (manager.NAME, *_gpu_runner(settings)):
            secrets.restart_on_change(ctx, unit, manager.CACHE_SECRET, manager.deployment(name))
        authorities.add_secret(job_unit, manager.CACHE_CA, place.ca, ("cache",))
    resources = manager.cpu_and_memory(ctx, settings.resources, manager.JOB_RESOURCES, ("resources",))
    shape = manager.Shape(settings.concurrent, resources, ctx.placement(settings.pool, ("pool",)))
    manager.install(ctx, unit, ctx, settings, shape)


def _add_job_namespace(ctx: Context, settings: GitlabRunner) -> Unit:
    namespace = manager.job_namespace(ctx, settings)
    unit = ctx.unit(f"{ctx.name}-jobs", namespace=namespace, pod_security=settings.pod_security)
    # Projects admit traffic from the platform's namespaces, and jobs run anybody's code.
    unit.namespace_labels = {argo.ROLE_LABEL: "ci"}
    if ctx.env.is_admin:
        gpus = settings.gpus.count * settings.gpus.concurrent if settings.gpus else 0
        spec = {"hard": {f"requests.{GPU}": str(gpus)}}
        unit.add(objects.make("v1", "ResourceQuota", unit.name, namespace, spec=spec), ("gpus",))
    return unit


def _gpu_runner(settings: GitlabRunner) -> list[str]:
    return [manager.GPU_NAME] if settings.gpus and settings.managed else []


COMPONENT = Component(
    manager.NAME, GitlabRunner, build, chart=manager.CHART, implies=lambda settings, env: _gpu_runner(settings)
)
