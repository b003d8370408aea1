"""The waves that the user's own objects are given."""

import pytest

from gitops_gen.argocd.waves import named_wave
from gitops_gen.kube import yaml
from gitops_gen.model import argo

APP = """
image: a
tag: "1"
manifests: [own]
secrets: {KEY: {from: generated}}
workloads: {web: {port: 80}, migrate: {run: beforeRollout}}
"""


def made(api_version, kind, name, spec, **marks):
    metadata = {"name": name, "annotations": {f"argocd.argoproj.io/{key}": mark for key, mark in marks.items()}}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def pods(image="other", claim=None, **container):
    volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": claim}}] if claim else []
    return {"template": {"spec": {"containers": [{"name": "c", "image": image, **container}], "volumes": volumes}}}


WAVES = [
    (made("autoscaling/v2", "HorizontalPodAutoscaler", "h", {"scaleTargetRef": {"name": "a-web"}}), 3),
    (made("gateway.networking.k8s.io/v1", "HTTPRoute", "r", {}), 3),
    (made("flagger.app/v1beta1", "Canary", "c", {"targetRef": {"name": "a-web"}}), 3),
    (made("networking.k8s.io/v1", "Ingress", "named", {}, **{"sync-wave": "7"}), 7),
    (made("apps/v1", "Deployment", "cache", pods(claim="cache")), 0),
    (made("v1", "PersistentVolumeClaim", "cache", {}), 0),
    (made("apps/v1", "Deployment", "worker", pods("a", claim="work")), 3),
    (made("v1", "PersistentVolumeClaim", "work", {}), 3),
    (made("apps/v1", "Deployment", "proxy", pods(args=["http://a-web:80"])), 3),
    (made("batch/v1", "Job", "once", pods(envFrom=[{"secretRef": {"name": "a-secrets"}}])), 3),
    (made("batch/v1", "Job", "seed", pods(), hook="Sync"), 2),
    (made("batch/v1", "Job", "after", pods(), hook="PostSync"), 0),
    (made("networking.k8s.io/v1", "NetworkPolicy", "n", {}), 0),
]


@pytest.mark.parametrize("is_kustomization", [False, True])
def test_each_comes_no_earlier_than_what_it_waits_for(repo, is_kustomization):
    repo.write("apps/a/own/objects.yaml", "---\n".join(yaml.dump(each) for each, _ in WAVES))
    if is_kustomization:
        repo.write("apps/a/own/kustomization.yaml", "resources: [objects.yaml]")
    repo.site("platform: {vault: {address: 'https://vault.example.org'}}").app("a", APP).run("render")
    built = repo.built("a")
    wanted = {f"{each['kind']}/{each['metadata']['name']}": wave for each, wave in WAVES}
    assert {name: named_wave(built[name]) or 0 for name in wanted} == wanted
    ignored = {"group": "apps", "kind": "Deployment", "name": "a-web", "jsonPointers": ["/spec/replicas"]}
    spec = repo.argo("a")["Application"]["spec"]
    assert spec["ignoreDifferences"] == [ignored]
    assert "RespectIgnoreDifferences=true" in spec["syncPolicy"]["syncOptions"]


def test_an_object_of_the_charts_own_kind_comes_after_the_chart(repo):
    repo.write("issuer.yaml", yaml.dump(made("cert-manager.io/v1", "ClusterIssuer", "i", {})))
    repo.site("platform: {cert-manager: {manifests: [issuer.yaml]}}")
    assert named_wave(repo.objects("cert-manager")["ClusterIssuer/i"]) == 1


def test_a_claim_that_a_patch_gives_the_migration_comes_with_it(repo):
    volume = {"name": "v", "persistentVolumeClaim": {"claimName": "work"}}
    patch = made("batch/v1", "Job", "a-migrate", {"template": {"spec": {"volumes": [volume]}}})
    repo.write("apps/a/own/claim.yaml", yaml.dump(made("v1", "PersistentVolumeClaim", "work", {})))
    repo.write("apps/a/patch.yaml", yaml.dump(patch))
    repo.site("platform: {vault: {address: 'https://vault.example.org'}}").app("a", APP + "patches: [patch.yaml]")
    assert named_wave(repo.objects("a")["PersistentVolumeClaim/work"]) == argo.BEFORE_ROLLOUT_WAVE
