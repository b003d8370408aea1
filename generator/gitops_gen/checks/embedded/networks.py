"""JSON in the settings of CNI plugins, IPAM and the RDMA device plugins, and in pods' network annotations."""

from collections.abc import Callable, Iterator

from gitops_gen.checks import pods
from gitops_gen.checks.embedded import syntax
from gitops_gen.checks.references import collecting
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube.fields import find_fields, find_strings, get_annotation, get_int, get_list, get_map, get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

BROKEN = Rule(
    "network-config",
    "error",
    "No CRD looks inside these strings. A fault shows only when a pod stays in ContainerCreating, or a plugin crashes.",
    "Correct the JSON. `metaPlugins` is objects with commas between them and no brackets around them.",
)
Shape = Callable[[object], str]
"""Says what is wrong with parsed text, or nothing."""
_DEVICES = "devices.gke.io/container."


def _ipam(config: object) -> str:
    if not isinstance(config, dict) or (config and not get_str(config, "type")):
        return 'must be an object with a "type"'
    if config.get("type") == "whereabouts" and not config.keys() & {"range", "ipRanges", "configuration_path"}:
        return 'has no "range" for whereabouts'
    return ""


def _plugins(plugins: object) -> str:
    for plugin in get_list(plugins):
        if not get_str(plugin, "type"):
            return 'has a plugin that is not an object with a "type"'
        if fault := _ipam(dig(plugin, "ipam", default={})):
            return f"has an ipam that {fault}"
    return ""


def _cni(config: object) -> str:
    return "" if config == {} else _plugins(get_list(config, "plugins") or [config])


def _device_list(key: str, *numbers: str) -> Shape:
    def shape(config: object) -> str:
        entries = get_list(config, key)
        if not entries or not all(map(_selects_devices, entries)):
            return f'must have a "{key}" whose entries have "resourceName" and "selectors"'
        for number in numbers:
            if any(get_int(entry, number) < 1 for entry in entries):
                return f'must give each entry a positive "{number}"'
        return ""

    return shape


def _selects_devices(entry: object) -> bool:
    has_selectors = get_str(entry, "resourceName") and dig(entry, "selectors") is not None
    return bool(has_selectors or dig(entry, "devices"))


def _list_with(key: str) -> Shape:
    def shape(data: object) -> str:
        if isinstance(data, list) and all(get_str(entry, key) for entry in data):
            return ""
        return f'must be a list of objects with "{key}"'

    return shape


_FIELDS: dict[str, dict[str, Shape]] = {
    "k8s.cni.cncf.io": {"spec.config": _cni},
    "sriovnetwork.openshift.io": {"spec.ipam": _ipam, "spec.metaPlugins": _plugins, "spec.capabilities": lambda _: ""},
    "mellanox.com": {
        "spec.ipam": _ipam,
        "spec.rdmaSharedDevicePlugin.config": _device_list("configList", "rdmaHcaMax"),
        "spec.sriovDevicePlugin.config": _device_list("resourceList"),
        "spec.secondaryNetwork.multus.config": _cni,
    },
}


@check(BROKEN)
def settings(scope: Scope) -> Iterator[Finding]:
    for resource in scope.resources:
        for pattern, shape in _FIELDS.get(resource.id.group, {}).items():
            for at, written in find_strings(resource.manifest, pattern):
                yield from _judge(resource, at, f"[{written}]" if at[-1] == "metaPlugins" else written, shape)
    for pod in pods.of(scope):
        containers = {get_str(container, "name") for _, container in pod.containers}
        for at, _ in find_fields(pod.manifest, "metadata.annotations.*", pod.path):
            key = str(at[-1])
            written = get_annotation(pod.manifest, key)
            if key == collecting.NETWORKS and set(written) & set('[{"'):
                yield from _judge(pod.owner, at, written, _list_with("name"))
            elif key == collecting.GKE_INTERFACES:
                yield from _judge(pod.owner, at, written, _list_with("interfaceName"))
            elif key.startswith(_DEVICES):
                yield from _judge(pod.owner, at, written, _list_with("path"), "YAML")
                if (name := key.removeprefix(_DEVICES)) not in containers and get_map(pod.spec):
                    yield BROKEN.at(pod.owner, f'the pod has no container "{name}". {suggest(name, containers)}', at)


def _judge(resource: Resource, at: FieldPath, written: str, shape: Shape, language: str = "JSON") -> Iterator[Finding]:
    if not written.strip() or "${" in written or "$(" in written:
        return
    try:
        if fault := shape(syntax.parse(written, language)):
            yield BROKEN.at(resource, f"{at[-1]} {fault}. Correct it.", at)
    except ValueError as error:
        yield BROKEN.at(resource, f"{at[-1]} {error}", at)
