"""Requests and limits, quotas, limit ranges and claims for devices."""

from itertools import combinations

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.metadata import SET_OPERATORS
from gitops_gen.checks.server.tables import (
    REQUIRED,
    Fault,
    Faults,
    Test,
    Versions,
    choice,
    forbidden,
    longest,
    must,
    one_of,
    types,
    under,
    unique,
    when,
)
from gitops_gen.checks.server.values import amount
from gitops_gen.errors import suggest
from gitops_gen.kube.objects import Manifest

_COMPUTE = ["cpu", "memory", "ephemeral-storage"]
_COUNTED = ["pods", "services", "secrets", "configmaps", "persistentvolumeclaims", "replicationcontrollers"]
_COUNTED += ["resourcequotas", "services.nodeports", "services.loadbalancers"]
_OF_PODS = ["pods", *(prefix + name for prefix in ("", "requests.", "limits.") for name in _COMPUTE[:2])]
_QUOTAS = [
    *_COMPUTE,
    *_COUNTED,
    *_OF_PODS,
    "requests.storage",
    "requests.ephemeral-storage",
    "limits.ephemeral-storage",
]
_GPU = "A GPU is named with its vendor, like nvidia.com/gpu."
_SCOPES = one_of(
    "Terminating NotTerminating BestEffort NotBestEffort PriorityClass CrossNamespacePodAffinity VolumeAttributesClass"
)


def _is_extended(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name


def _resource_list(plain_names: list[str], *, container: bool = False, amounts: bool = True) -> Test:
    prefixes = ("hugepages-",) if container else ("hugepages-", "requests.hugepages-")

    def test(resources: Manifest) -> Faults:
        for name, value in resources.items():
            yield from under((name,), v.QUALIFIED(name))
            if "/" not in name and name not in plain_names and not name.startswith(prefixes):
                yield Fault(
                    (name,), "is not a resource", _GPU if "gpu" in name.lower() else suggest(name, set(plain_names))
                )
            elif container and _is_extended(name) and name.startswith("requests."):
                yield Fault((name,), "is the name of a quota", 'Remove "requests.".')
            elif amounts:
                yield from under((name,), v.AMOUNT(value))
                whole = name in _COUNTED or (_is_extended(name) and not name.startswith("requests."))
                if whole and -(-amount(value) * 1000 // 1) % 1000:
                    yield Fault((name,), f"is {value}, but this resource cannot be divided", "Use a whole number.")

    return test


def _requests_fit_limits(resources: Manifest) -> Faults:
    requests, limits = resources.get("requests", {}), resources.get("limits", {})
    for name, request in requests.items():
        if _is_extended(name) or name.startswith("hugepages-"):
            if name not in limits or amount(limits[name]) != amount(request):
                yield Fault(("requests", name), "must equal its limit", f"Set limits.{name} to {request}.")
        elif name in limits and amount(request) > amount(limits[name]):
            problem = f"is {request}, more than its limit of {limits[name]}"
            yield Fault(("requests", name), problem, "Lower the request or raise the limit.")


def _huge_pages(resources: Manifest) -> Faults:
    named = {name: (side, value) for side in ("requests", "limits") for name, value in resources.get(side, {}).items()}
    for name, (side, value) in named.items():
        if name.startswith("hugepages-"):
            page = amount(name.removeprefix("hugepages-"))
            if not named.keys() & {"cpu", "memory"}:
                yield Fault((side, name), "needs cpu or memory beside it", "Ask for memory too.")
            elif page <= 0 or -(-amount(value) // 1) % page:
                yield Fault((side, name), "is not a whole number of pages", "Use a multiple of the page size.")


def _ordered_limits(item: Manifest) -> Faults:
    for low, high in combinations(("min", "defaultRequest", "default", "max"), 2):
        for name, value in item.get(low, {}).items():
            if name in item.get(high, {}) and amount(value) > amount(item[high][name]):
                yield Fault((low, name), f"is {value}, more than the {high} of {item[high][name]}", "Lower it.")
                return
    for name, ratio in item.get("maxLimitRequestRatio", {}).items():
        least, most = (amount(item.get(side, {}).get(name, 0)) for side in ("min", "max"))
        if amount(ratio) < 1 or (least > 0 and most and most / least < amount(ratio) < 2**63):
            yield Fault(("maxLimitRequestRatio", name), "must be between 1 and max divided by min")
    for name, value in item.get("defaultRequest", {}).items():
        limit = item.get("default", {}).get(name, value)
        if (_is_extended(name) or name.startswith("hugepages-")) and amount(limit) != amount(value):
            yield Fault(("defaultRequest", name), "must equal its default", f"Set it to {limit}.")


def _scopes_fit(spec: Manifest) -> Faults:
    selected = [term.get("scopeName") for term in spec.get("scopeSelector", {}).get("matchExpressions", ())]
    for field, scopes in (("scopes", spec.get("scopes", [])), ("scopeSelector", selected)):
        for scope in scopes:
            if f"Not{scope}" in scopes:
                yield Fault((field,), f"holds both {scope} and Not{scope}", "Keep one of them.")
            own = {"BestEffort": ["pods"], "VolumeAttributesClass": ["persistentvolumeclaims", "requests.storage"]}
            for name in spec.get("hard", ()):
                if (name in _QUOTAS or "hugepages-" in name[:19]) and name not in own.get(scope, _OF_PODS):
                    yield Fault(("hard", name), f"cannot be limited in the scope {scope}", "Move it to another quota.")


OF_CONTAINER = _resource_list(_COMPUTE, container=True)
_LIMITED = one_of("Pod Container PersistentVolumeClaim")
_LIMIT_FIELDS = "min max default defaultRequest maxLimitRequestRatio"
_DEVICES = (
    {"deviceClassName": v.SUBDOMAIN, "allocationMode": one_of("ExactCount All"), "count": v.NOT_NEGATIVE},
    when("allocationMode=All", {"count": must(lambda count: count == 0, "be left out")}),
)
TYPES = types(
    "core.v1",
    Container={
        "resources": (
            {"requests limits": OF_CONTAINER, "claims": (unique("name", "request"), {"*.request": v.DNS_LABEL})},
            _requests_fit_limits,
            _huge_pages,
        )
    },
    PodSpec=Versions(
        {
            "resources": (
                {"requests limits": _resource_list(_COMPUTE[:2], container=True), "claims": forbidden},
                _requests_fit_limits,
            )
        },
        since=34,
    ),
    ResourceQuotaSpec=({"hard": _resource_list([*_QUOTAS, "storage"]), "scopes.*": _SCOPES}, _scopes_fit),
    ScopedResourceSelectorRequirement=(
        {"scopeName": _SCOPES, "operator": one_of("In NotIn Exists DoesNotExist")},
        when(
            "scopeName=Terminating,NotTerminating,BestEffort,NotBestEffort,CrossNamespacePodAffinity",
            {"operator": one_of("Exists")},
        ),
        SET_OPERATORS,
    ),
    LimitRangeSpec={"limits": unique("type")},
    LimitRangeItem=(
        {"type": (REQUIRED, lambda name: (v.QUALIFIED if "/" in name else _LIMITED)(name))},
        when("type=Pod,Container", {_LIMIT_FIELDS: _resource_list(_COMPUTE, container=True, amounts=False)}),
        when("type=Pod", {"default defaultRequest": forbidden}),
        when(
            "type=PersistentVolumeClaim",
            {_LIMIT_FIELDS: _resource_list([*_QUOTAS, "storage"], amounts=False)},
            must(lambda item: "storage" in item.get("min", {}) | item.get("max", {}), "set min or max storage"),
        ),
        _ordered_limits,
    ),
) | types(
    "resource.v1",
    DeviceClaim={"requests": (longest(32), unique("name"))},
    DeviceRequest=({"name": v.DNS_LABEL}, choice("exactly firstAvailable")),
    ExactDeviceRequest=_DEVICES,
    DeviceSubRequest=(_DEVICES, {"name": v.DNS_LABEL}),
    DeviceSelector={"cel": REQUIRED},
    OpaqueDeviceConfiguration={"driver": v.DRIVER},
)
