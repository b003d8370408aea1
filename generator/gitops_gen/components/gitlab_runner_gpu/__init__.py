"""The runner for GPU jobs. GitLab chooses a runner by its tags, and each release of the chart is one runner."""

from dataclasses import replace

from gitops_gen.components import gitlab_runner
from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.gitlab_runner import manager
from gitops_gen.components.gitlab_runner.settings import GitlabRunner

_RESOURCES = {"cpu": "4", "memory": "16Gi"}


class GitlabRunnerGpu(PlatformSettings):
    """The second GitLab runner. It comes with `gpus` under `gitlab-runner`, where its jobs are described."""


def build(settings: GitlabRunnerGpu, ctx: Context) -> None:
    runner = ctx.env.component(GitlabRunner)
    if not (runner and runner.gpus and runner.managed):
        if not ctx.env.is_faulty(("platform", manager.NAME)):
            ctx.refuse((), f'"{ctx.name}" does not run alone. Add "gpus" to {manager.NAME}.')
        return
    if settings.namespace:
        ctx.refuse(("namespace",), f"both runners share a namespace. Set it on {manager.NAME}.")
    if not settings.managed:
        ctx.requires("a GitLab runner for GPU jobs")
        return
    owner, gpus = replace(ctx, name=manager.NAME, component=gitlab_runner.COMPONENT, settings=runner), runner.gpus
    placement = owner.placement(gpus.pool, ("gpus", "pool"))
    if (pool := ctx.env.pools.get(gpus.pool)) and gpus.count > pool.gpus:
        message = f'a node of "{gpus.pool}" has {pool.gpus} GPUs, and a job asks for {gpus.count}.'
        owner.refuse(("gpus", "count"), f"{message} Ask for fewer, or name another pool.")
    resources = manager.cpu_and_memory(owner, gpus.resources, _RESOURCES, ("gpus", "resources"))
    unit = ctx.unit(namespace=owner.namespace, needs=[manager.NAME, "gpu-operator"])
    manager.install(ctx, unit, owner, runner, manager.Shape(gpus.concurrent, resources, placement, gpus.count))


COMPONENT = Component(manager.GPU_NAME, GitlabRunnerGpu, build, chart=manager.CHART)
