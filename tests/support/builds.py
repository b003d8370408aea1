"""Builds made in memory, for tests of what lies between two of them."""

import copy

from gitops_gen.argocd import argoproj
from gitops_gen.changes.comparison import Pairing
from gitops_gen.errors import Origin
from gitops_gen.kube import objects, yaml
from gitops_gen.model.built import Application, Build, ChartUse, Resource
from gitops_gen.model.pools import Pool

POOLS = {
    "h100": Pool(cpu="8", memory="1Gi", gpus=8, count=4, nodeSelector={"shape": "h100"}),
    "a10": Pool(cpu="8", memory="1Gi", gpus=2, count=3, nodeSelector={"shape": "a10"}),
    "services": Pool(cpu="8", memory="1Gi", count=5, nodeSelector={"shape": "cpu"}),
}
TEMPLATE = "template: {metadata: {labels: {a: b, c: d}}, spec: {containers: [{name: web, image: 'web:1'}]}}"
CLAIM = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}"


def made(kind, body="", name="x", namespace="ns"):
    """`kind` starts with the apiVersion, and `body` is the inside of a YAML map."""
    return objects.make(*kind.rsplit("/", 1), name, namespace) | yaml.load(f"{{{body}}}")


def edited(manifest, changes):
    """`changes` is the inside of a YAML map from dotted paths to values; null removes one."""
    manifest = copy.deepcopy(manifest)
    for path, value in yaml.load(f"{{{changes}}}").items():
        holder, (*steps, last) = manifest, [int(step) if step.isdigit() else step for step in path.split(".")]
        for step in steps:
            holder = holder[step] if isinstance(step, int) else holder.setdefault(step, {})
        if value is None:
            del holder[last]
        else:
            holder[last] = value
    return manifest


def marked(manifest, options="Prune=false,Delete=false", key=argoproj.SYNC_OPTIONS):
    return manifest | {"metadata": manifest["metadata"] | {"annotations": {key: options}}}


def app(*manifests, name="app", changes="", chart=None, options=None):
    """An Application that prunes and cascades. `chart` is a name, a version and values, and is not at hand."""
    manifest = made(
        f"{argoproj.API_VERSION}/Application", "spec: {syncPolicy: {automated: {prune: true}}}", name, "argocd"
    )
    manifest = edited(edited(manifest, f"metadata.finalizers: [{argoproj.FINALIZER}]"), changes)
    origin = Origin(f"{name}.yaml")
    charts = [ChartUse("https://charts.example.org", *chart, origin)] if chart else []
    resources = [Resource(each, origin) for each in manifests]
    manifest = marked(manifest, options) if options else manifest
    return Application(name, manifest, origin, resources, charts, complete=not chart)


def build(applications):
    root = app(name="root", changes="metadata.finalizers: null")
    for each in applications:
        each.parent = root
        root.resources.append(Resource(each.manifest, each.origin))
    return Build("prod", [root, *applications])


def compare(before, after, crds=()):
    """The changes between two lists of Applications, by object."""
    return {each.object: each for each in Pairing("prod", build(before), build(after), POOLS, crds).changes}


def update(manifest, edit, *others, **options):
    """The one change that an edit makes, or None."""
    found = compare([app(manifest, *others, **options)], [app(edited(manifest, edit), *others, **options)])
    assert len(found) <= 1
    return next(iter(found.values()), None)


DEPLOYMENT = made("apps/v1/Deployment", f"spec: {{selector: {{matchLabels: {{a: b}}}}, {TEMPLATE}}}")
JOB = edited(made("batch/v1/Job", f"spec: {{{TEMPLATE}}}"), "spec.template.spec.restartPolicy: Never")
STATEFUL_SET = edited(
    DEPLOYMENT, f"kind: StatefulSet, spec.volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{{CLAIM}}}}}]"
)
PVC = made("v1/PersistentVolumeClaim", f"spec: {{{CLAIM}}}")
NAMESPACE = made("v1/Namespace", name="ns", namespace=None)
POSTGRES = made("kubedb.com/v1/Postgres", f"spec: {{version: '16.4', storage: {{{CLAIM}}}}}")
