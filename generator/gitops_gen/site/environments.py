"""Merges and validates the settings of one environment."""

from gitops_gen import components
from gitops_gen.components import app, custom, policies, project, tcpx
from gitops_gen.errors import Origin, suggest
from gitops_gen.kube import names
from gitops_gen.model.settings import Settings
from gitops_gen.model.site import BASE, Cluster, Environment, EnvironmentHeader, Site
from gitops_gen.model.tree import Map
from gitops_gen.site import pools, shaping
from gitops_gen.site.merging import merge
from gitops_gen.site.validation import Validator

SITE_ONLY = ("apiVersion", "name", "repo", "machines", "environments")
SECTIONS = ("platform", "projects", "pools")
_ANY_CLUSTER = Cluster.model_construct(version="1.34")


def read(site: Site, name: str, apps: Map) -> Environment:
    """An environment's host must have been read before it."""
    own = site.input.map("environments").map(name)
    tree = merge(site.input.without(*SITE_ONLY), own)
    tree.put("apps", _apps_of(name, apps), Origin(site.file))
    env = Environment(name, site, EnvironmentHeader(), _common_cluster(site) if name == BASE else _ANY_CLUSTER, tree)
    validator = Validator(env.locate, env.problems, env.faulty, partial=env.is_base)
    header = validator.validate(EnvironmentHeader, tree.without(*SECTIONS, "apps"), ())
    env.header = header or env.header
    if env.header.runs_on:
        _join_host(env, own, validator)
    else:
        _read_cluster(env, validator)
    env.apps = _read_section(env, "apps", app.COMPONENT.settings, validator)
    return env


def _common_cluster(site: Site) -> Cluster:
    """A base holds no Namespace and no user id that every overlay would have to take out again."""
    clusters = [env.cluster for env in site.environments.values()]
    limits = {"scope": "namespaces", "distribution": "openshift"}
    return _ANY_CLUSTER.model_copy(
        update={key: value for key, value in limits.items() if all(getattr(each, key) == value for each in clusters)}
    )


def _apps_of(name: str, apps: Map) -> Map:
    running = Map()
    for app_name in apps:
        tree, overrides = apps.map(app_name), apps.map(app_name).map("environments")
        if name == BASE or overrides.get(name) is not None:
            origin = overrides.origins.get(name, apps.origins[app_name])
            running.put(app_name, merge(tree.without("environments"), overrides.map(name)), origin)
    return running


def _join_host(env: Environment, own: Map, validator: Validator) -> None:
    hosts = {name: host for name, host in env.site.environments.items() if not host.header.runs_on}
    for key in own.only("cluster", *SECTIONS):
        validator.refuse((key,), f'an environment with runsOn adds only apps. Set "{key}" in the one that it runs on.')
    if (host := hosts.get(env.header.runs_on or "")) is None:
        remedy = suggest(env.header.runs_on or "", hosts, "Give this one a cluster instead.")
        validator.refuse(("runsOn",), f'no environment "{env.header.runs_on}" has a cluster. {remedy}')
        env.header = env.header.model_copy(update={"runs_on": None})
        env.faulty.add(())
        return
    env.cluster, env.pools, env.platform, env.projects = host.cluster, host.pools, host.platform, host.projects
    env.faulty |= {path for path in host.faulty if not path or path[0] != "apps"}
    for key in host.input.only("cluster", *SECTIONS):
        env.input.put(key, host.input[key], host.input.origins[key])
    on_cluster = {"provided": [*host.header.provided, *env.header.provided], "mirrors": host.header.mirrors}
    env.header = env.header.model_copy(update=on_cluster)


def _read_cluster(env: Environment, validator: Validator) -> None:
    for key in env.input.only(*SECTIONS):
        if not isinstance(env.input[key], Map | None):
            validator.refuse((key,), f'"{key}" is not a map. Write each entry as `name: {{}}`.')
    if not env.is_base:
        if env.header.cluster:
            env.cluster = env.header.cluster
        elif env.is_faulty(("runsOn",)):
            env.faulty.add(())
        else:
            env.refuse(("cluster",), f'"{env.name}" has no cluster. Add `cluster: {{version: "1.34"}}`, or runsOn.')
        pools.read(env, validator)
    _read_platform(env, validator)
    env.projects = _read_section(env, "projects", project.COMPONENT.settings, validator)


def _read_section(env: Environment, section: str, model: type[Settings], validator: Validator) -> dict[str, Settings]:
    found = {}
    for name, tree in shaping.things(env.input.map(section), (section,), validator.refuse):
        settings = validator.validate(model, tree, (section, name))
        if check_name(name, (section, name), validator) and settings:
            found[name] = settings
    return found


def _read_platform(env: Environment, validator: Validator) -> None:
    known, written = components.platform(), env.input.map("platform")
    for name, tree in written.items():
        at = ("platform", name)
        if name not in known and not (isinstance(tree, Map) and tree.only("chart", "path")):
            hint = suggest(name, known.keys() | written.keys() - {name})
            validator.refuse(at, f'unknown component "{name}". {hint} Any other needs "chart" or "path".')
        elif tree is not None:
            settings = validator.validate(known.get(name, custom.COMPONENT).settings, tree, at)
            if check_name(name, at, validator) and settings:
                env.platform[name] = settings

    by_default = {"argocd": True, "policies": policies.has_policies(env), "tcpx": tcpx.is_needed(env)}
    wanted = [(name, "") for name, is_on in by_default.items() if is_on]
    wanted += [(need, name) for name in env.platform for need in components.implied(env, name)]
    for name, needed_by in wanted:
        if name in env.platform:
            continue
        if not isinstance(written.get(name), Map):
            if settings := validator.validate(known[name].settings, Map(), ("platform", name)):
                env.platform[name] = settings
                wanted += [(need, name) for need in components.implied(env, name)]
        elif needed_by:
            message = f'"{needed_by}" needs "{name}". If the cluster has it already, write `managed: false`.'
            env.refuse(("platform", name, "enabled"), message)


def check_name(name: str, at: tuple[str, ...], validator: Validator) -> bool:
    if valid := names.is_dns_label(name) and name[0].isalpha():
        return valid
    remedy = "Use lower-case letters, digits and dashes, starting with a letter."
    validator.refuse(at, f'"{name}" is not a valid name. {remedy}')
    return False
