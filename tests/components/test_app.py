import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.kinds.workloads import is_run_by_kubernetes, template_path
from gitops_gen.kube import objects

SITE = """
platform:
  vault: {address: https://vault.example.org}
  storage:
    defaultClass: block
    volumes: {data: {nfs: {server: nfs.example.org, path: /data}, size: 1Ti, pools: [gpu]}}
environments:
  prod:
    cluster: {version: "1.34"}
    pools:
      gpu: {cpu: 8, memory: 32Gi, gpus: 1, nodeSelector: {pool: gpu}, taints: [{key: gpu}]}
      cpu: {cpu: 8, memory: 32Gi, nodeSelector: {pool: cpu}}
"""
APP = """
image: registry.example.org/shop
tag: v1
pullSecrets: [registry]
files: {/etc/a/app.conf: app.conf, /etc/b/app.conf: app.conf}
secrets: {TOKEN: {from: generated}, KEY: {from: provided, file: /etc/key.pem}}
workloads:
  web:
    port: 3000
    health: /up
    host: "{app}.{env}.example.org"
    via: nginx
    replicas: 2
    volumes: {assets: {emptyDir: true}}
    sidecars:
      nginx: {image: "nginx:1.29", port: 8080, files: {/etc/nginx/nginx.conf: app.conf}, volumes: {assets: /srv}}
  search:
    image: solr:9
    port: 8983
    volumes: {index: {size: 10Gi, mountPath: /var/solr}}
    resources: {limits: {memory: 2048Mi}}
  import: {schedule: "@daily", volumes: [data], sidecars: {proxy: {image: "proxy:1"}}}
  migrate: {run: beforeRollout, command: [sh, -c, "echo $$"]}
"""


@pytest.fixture
def shop(repo):
    return repo.site(SITE).app("shop", APP).write("apps/shop/app.conf", "a")


def pod(manifest):
    return objects.dig(manifest, *template_path(manifest))


def test_the_server_accepts_it_and_its_pods_pass_restricted(shop, judge):
    workloads = [each for each in judge.accept_site(shop) if is_run_by_kubernetes(*objects.group_kind(each))]
    made = shop.objects("shop")
    judge.plane.kubectl.apply([made["Namespace/shop-prod"], made["ServiceAccount/shop"]])
    stateless = [each for each in workloads if each["kind"] != "StatefulSet"]
    pods = [
        objects.make("v1", "Pod", each["metadata"]["name"], "shop-prod", spec=pod(each)["spec"]) for each in stateless
    ]
    judge.accept(pods)
    assert len(workloads) == 4
    assert made["Namespace/shop-prod"]["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] == "restricted"


def test_the_host_reaches_the_sidecar(shop):
    made = shop.objects("shop")
    (rule,) = made["Ingress/shop-web"]["spec"]["rules"]
    port = rule["http"]["paths"][0]["backend"]["service"]["port"]["name"]
    assert rule["host"] == "shop.prod.example.org"
    assert {"name": port, "port": 8080, "targetPort": "nginx"} in made["Service/shop-web"]["spec"]["ports"]


def test_a_sidecar_of_another_image_gets_no_secrets(shop):
    web, nginx = pod(shop.objects("shop")["Deployment/shop-web"])["spec"]["containers"]
    assert [each["name"] for each in web["env"]] == ["TOKEN"]
    assert [each["mountPath"] for each in web["volumeMounts"]] == [
        "/assets",
        "/etc/a/app.conf",
        "/etc/b/app.conf",
        "/etc/key.pem",
    ]
    assert "env" not in nginx
    assert [each["mountPath"] for each in nginx["volumeMounts"]] == ["/srv", "/etc/nginx/nginx.conf"]


def test_a_changed_file_rolls_the_pods(shop):
    shop.run("render")
    before = pod(shop.built("shop")["Deployment/shop-web"])
    shop.write("apps/shop/app.conf", "b").run("render")
    built = shop.built("shop")
    assert pod(built["Deployment/shop-web"]) != before


def test_a_job_keeps_to_the_pools_of_its_volume_and_its_sidecar_ends_with_it(shop):
    spec = pod(shop.objects("shop")["CronJob/shop-import"])["spec"]
    assert (spec["nodeSelector"], spec["tolerations"][0]["key"]) == ({"pool": "gpu"}, "gpu")
    assert spec["initContainers"][0]["restartPolicy"] == "Always"
    assert "fsGroup" not in spec["securityContext"]


def test_a_migration_runs_between_the_secrets_and_the_rollout(shop):
    made = shop.objects("shop")
    names = ("VaultStaticSecret/shop-secrets", "Job/shop-migrate", "Deployment/shop-web")
    waves = [int(objects.dig(made[name], "metadata", "annotations", argoproj.WAVE, default=0)) for name in names]
    assert waves[0] < waves[1] < waves[2]
    assert made["Job/shop-migrate"]["metadata"]["annotations"][argoproj.HOOK] == "Sync"
    assert pod(made["Job/shop-migrate"])["spec"]["containers"][0]["command"][-1] == "echo $$$$"


def test_requests_and_limits_complete_each_other(shop):
    resources = pod(shop.objects("shop")["StatefulSet/shop-search"])["spec"]["containers"][0]["resources"]
    assert resources["requests"] == resources["limits"] == {"cpu": "100m", "memory": "2Gi"}


def test_openshift_chooses_the_user(shop):
    shop.edit("site.yaml", '"1.34"', '"1.34", distribution: openshift')
    security = pod(shop.objects("shop")["StatefulSet/shop-search"])["spec"]["securityContext"]
    assert security.keys() == {"runAsNonRoot", "seccompProfile"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("tag: v1\n", "", "has no tag in prod"),
        ("solr:9", "solr", "has no tag"),
        ("via: nginx", "via: ngnix", 'Did you mean "nginx"?'),
        ("port: 8080", "port: 3000", "same port"),
        ("volumes: [data]", "volumes: [data], pool: cpu", "no Kubernetes pool of prod suits"),
        ("volumes: [data]", "volumes: {own: {size: 1Gi}}", "a job has no volume of its own"),
        ("run: beforeRollout", "run: beforeRollout, replicas: 2", 'has no "replicas"'),
        ("/etc/key.pem", "/etc/a/app.conf", "two things are mounted"),
        ("{limits: {memory: 2048Mi}}", "{requests: {cpu: 2}, limits: {cpu: 1}}", "below the request"),
        ("{limits: {memory: 2048Mi}}", "{limits: {gpu: 1}}", "unknown resource"),
    ],
)
def test_refusals(shop, old, new, words):
    assert words in "".join(shop.edit("apps/shop/app.yaml", old, new).problems())


def test_volumes_that_would_share_a_name_are_numbered(repo):
    repo.write("apps/a/one", "1").write("apps/a/two", "2").site()
    repo.app("a", "image: a:1\nfiles: {/one: one}\nworkloads: {app: {files: {/two: two}}}")
    pod = repo.objects("a")["Deployment/a-app"]["spec"]["template"]["spec"]
    sources = {volume["name"]: volume["configMap"]["name"] for volume in pod["volumes"]}
    mounted = {mount["mountPath"]: sources[mount["name"]] for mount in pod["containers"][0]["volumeMounts"]}
    assert mounted == {"/one": "a-files", "/two": "a-app-files"}
