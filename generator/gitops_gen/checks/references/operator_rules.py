"""Fields of a custom resource that must agree with each other, where a webhook or a controller says so and no CRD."""

import re
from collections.abc import Callable, Iterator

from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import find_fields, find_strings, get_int, get_map, get_str
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.findings import Finding

REFUSED = Rule(
    "operator-refuses",
    "error",
    "The object fits its CRD, but its operator refuses it halfway through a sync, or accepts it and never acts on it.",
    "Correct it as the message says.",
)
Faults = Iterator[tuple[FieldPath, str]]
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_SPAN = re.compile(r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ms|us|µs|ns|h|m|s)")
_DATABASES = ("MariaDB", "MongoDB", "MySQL", "Postgres", "Redis")
_CREDENTIALS = re.compile(r"POSTGRES_(USER|PASSWORD)|MYSQL_ROOT_PASSWORD|REDISCLI_AUTH|MONGO_INITDB_ROOT_\w+")
_SET_BY_TRAINER = re.compile(r"PET_(NNODES|NPROC_PER_NODE|NODE_RANK|MASTER_ADDR|MASTER_PORT)")


@check(REFUSED)
def refusals(scope: Scope) -> Iterator[Finding]:
    for (group, kind), faults in _RULES.items():
        for resource in scope.judged(group, kind):
            for at, message in faults(kind, get_map(resource.manifest, "spec")):
                yield REFUSED.at(resource, message, ("spec", *at))


def _database(kind: str, spec: Manifest) -> Faults:
    replicas, is_ephemeral = get_int(spec, "replicas", default=1), spec.get("storageType") == "Ephemeral"
    if not is_ephemeral and not (spec.get("storage") or spec.get("shardTopology")):
        yield (), "a durable database needs storage. Add it, or set storageType: Ephemeral."
    if is_ephemeral and spec.get("deletionPolicy") == "Halt":
        yield ("deletionPolicy",), "Halt keeps volumes, and an ephemeral database has none. Use Delete."
    if spec.get("halted") and spec.get("deletionPolicy") == "DoNotTerminate":
        yield ("halted",), "a database with DoNotTerminate cannot be halted. Change deletionPolicy."
    if dig(spec, "authSecret", "externallyManaged") and not get_str(spec, "authSecret", "name"):
        yield ("authSecret",), "a Secret that you manage must be named. Add its name."
    if kind == "Redis" and spec.get("disableAuth") and spec.get("authSecret"):
        yield ("authSecret",), "a Redis with disableAuth takes no authSecret. Remove one of the two."
    for at, name in find_strings(spec, "podTemplate.spec.containers[].env[].name"):
        if _CREDENTIALS.fullmatch(name):
            yield at, f"KubeDB sets {name} itself. Put the credentials in authSecret."
    is_alone = {
        "Redis": get_str(spec, "mode") in ("", "Standalone"),
        "MongoDB": not (spec.get("replicaSet") or spec.get("shardTopology")),
    }
    if is_alone.get(kind) and replicas != 1:
        yield ("replicas",), f"a standalone {kind} has exactly one replica. Set 1, or choose a topology."
    is_group = kind == "MySQL" and get_str(spec, "topology", "mode") == "GroupReplication"
    if "replicas" in spec and is_group and not 3 <= replicas <= 9:
        yield ("replicas",), "group replication takes 3 to 9 replicas. Correct the number."
    if "replicas" in spec and kind == "MariaDB" and spec.get("topology") and replicas < 3:
        yield ("replicas",), "a MariaDB topology needs at least 3 replicas. Raise the number."
    if spec.get("mode") == "Sentinel" and not all(get_str(spec, "sentinelRef", key) for key in ("name", "namespace")):
        yield ("mode",), "this mode needs a sentinel. Add sentinelRef, with its name and namespace."


def _tenant(_: str, spec: Manifest) -> Faults:
    for at, pool in find_fields(spec, "pools[]"):
        if get_int(pool, "servers") in (2, 3) and get_int(pool, "volumesPerServer") == 1:
            yield (*at, "volumesPerServer"), "with 2 or 3 servers, each needs at least 2 volumes. Raise the number."


def _certificate(_: str, spec: Manifest) -> Faults:
    names = ("commonName", "dnsNames", "emailAddresses", "ipAddresses", "literalSubject", "otherNames", "uris")
    if not any(spec.get(key) for key in names):
        yield (), "it certifies no name. Add dnsNames."
    if len(get_str(spec, "commonName")) > 64:
        yield ("commonName",), "a common name has at most 64 bytes. Put the name in dnsNames."
    if spec.get("renewBefore") and spec.get("renewBeforePercentage"):
        yield ("renewBefore",), "renewBefore excludes renewBeforePercentage. Remove one."
    spans = {"duration": 90 * 24 * 3600.0}
    for key, least, shown in (("duration", 3600, "1h"), ("renewBefore", 300, "5m")):
        if (written := get_str(spec, key)) and not set(written) & set("${"):
            spans[key] = sum(float(number) * _SECONDS[unit] for number, unit in _SPAN.findall(written))
            if _SPAN.sub("", written) or spans[key] < least:
                yield (key,), f'"{written}" is not a duration of at least {shown}. Write days as hours: 2160h.'
                return
    if spans.get("renewBefore", 0) >= spans["duration"]:
        yield ("renewBefore",), "it would be renewed before it is issued. Keep renewBefore below the duration."


def _train_job(_: str, spec: Manifest) -> Faults:
    for at, name in find_strings(spec, "trainer.env[].name"):
        if _SET_BY_TRAINER.fullmatch(name):
            yield at, f"Trainer sets {name} itself. Remove it."


def _job_set(_: str, spec: Manifest) -> Faults:
    jobs = [name for _, name in find_strings(spec, "replicatedJobs[].name")]
    places = ("successPolicy.targetReplicatedJobs[]", "failurePolicy.rules[].targetReplicatedJobs[]")
    for place in (*places, "coordinator.replicatedJob", "replicatedJobs[].dependsOn[].name"):
        for at, name in find_strings(spec, place):
            if name not in jobs:
                yield at, f'there is no replicated job "{name}". Use one of: {", ".join(jobs)}.'


_RULES: dict[tuple[str, str], Callable[[str, Manifest], Faults]] = {
    **{("kubedb.com", kind): _database for kind in _DATABASES},
    ("cert-manager.io", "Certificate"): _certificate,
    ("jobset.x-k8s.io", "JobSet"): _job_set,
    ("minio.min.io", "Tenant"): _tenant,
    ("trainer.kubeflow.org", "TrainJob"): _train_job,
}
