import pytest

from gitops_gen.argocd import argoproj

SITE = """
platform:
  vault: {address: https://vault.example.org}
  storage:
    volumes:
      home: {nfs: {server: nfs.example.org, path: /export/home}, size: 1Ti, mountOptions: [nfsvers=4.1]}
      fast: {weka: {filesystem: fs, endpoints: ["w.example.org:14000"]}, size: 1Ti, pools: [gpu]}
      cloud: {filestore: {location: a, instance: b, share: c, ip: 192.0.2.1}, size: 1Ti, onRemove: delete}
    classes:
      nfs: {nfs: {server: nfs.example.org, path: /export/claims}}
      weka: {weka: {filesystem: fs, endpoints: ["w.example.org:14000"]}, pools: [gpu]}
      filestore: {filestore: {}}
projects:
  one: {volumes: [home, fast, cloud]}
  two: {volumes: {home: {claimName: users}}}
environments:
  prod:
    cluster: {version: "1.34"}
    pools:
      gpu: {cpu: 8, memory: 32Gi, nodeSelector: {pool: gpu}, taints: [{key: gpu}]}
      cpu: {cpu: 8, memory: 32Gi, nodeSelector: {pool: cpu}}
"""


@pytest.fixture
def site(repo):
    return repo.site(SITE)


def test_the_server_accepts_every_kind_of_storage(site, judge):
    kinds = [manifest["kind"] for manifest in judge.accept_site(site)]
    assert (kinds.count("PersistentVolume"), kinds.count("StorageClass")) == (4, 3)


def test_each_namespace_has_its_own_volume_for_a_share(site):
    site.run("render")
    volumes = []
    for namespace, claim in (("one", "home"), ("two", "users")):
        built = site.built(namespace)
        volumes.append(
            built["PersistentVolume/" + built[f"PersistentVolumeClaim/{claim}"]["spec"]["volumeName"]]["spec"]
        )
        assert volumes[-1]["claimRef"] == {"namespace": namespace, "name": claim}
    assert volumes[0]["csi"]["volumeAttributes"] == volumes[1]["csi"]["volumeAttributes"]
    assert volumes[0]["csi"]["volumeHandle"] != volumes[1]["csi"]["volumeHandle"]


def test_data_is_protected_unless_it_says_otherwise(site):
    made = site.objects("one")
    kept = {name for name, each in made.items() if argoproj.SYNC_OPTIONS in each["metadata"].get("annotations", {})}
    assert {"Namespace/one", "PersistentVolume/one.home", "PersistentVolumeClaim/home"} <= kept
    assert "PersistentVolumeClaim/cloud" not in kept
    assert made["PersistentVolume/one.cloud"]["spec"]["persistentVolumeReclaimPolicy"] == "Retain"


def test_weka_keeps_to_the_pools_with_its_client(site):
    volume, values = site.objects("one")["PersistentVolume/one.fast"]["spec"], site.unit("csi-weka").values
    for plugin in ("node", "controller"):
        affinity = values[plugin]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        assert affinity == volume["nodeAffinity"]["required"]
        assert [each["key"] for each in values[f"{plugin}PluginTolerations"]] == ["gpu"]
    assert f"VaultStaticSecret/{volume['csi']['nodePublishSecretRef']['name']}" in site.objects("storage")


@pytest.mark.parametrize("name", ["csi-nfs", "csi-weka"])
def test_the_charts_read_our_values(site, upstream, name):
    site.edit("site.yaml", '"1.34"', '"1.34", distribution: microk8s')
    assert upstream.unknown_values(site.unit(name)) == []
