import pytest

from gitops_gen.kube import yaml

SITE = """
platform:
  vault: {address: https://vault.example.org}
  gpu-operator: {}
  s3: {endpoint: https://s3.example.org}
  determined: {host: determined.example.org, config: {log: {level: debug}}}
environments:
  prod:
    cluster: {version: "1.34"}
    pools:
      services: {cpu: 16, memory: 64Gi, count: 3, nodeSelector: {pool: services}}
      a10: {machine: BM.GPU.A10.4, count: 1}
"""


@pytest.fixture
def site(repo):
    return repo.site(SITE)


def config(site):
    return yaml.load(site.unit("determined").config_files["determined-master"]["master.yaml"])


def test_slots_follow_the_pool_and_checkpoints_go_to_its_bucket(site):
    master = config(site)
    assert master["resource_manager"]["max_slots_per_pod"] == 4
    assert master["task_container_defaults"]["gpu_pod_spec"]["spec"]["tolerations"][0]["key"] == "nvidia.com/gpu"
    store = {"type": "s3", "bucket": "determined-prod", "endpoint_url": "https://s3.example.org"}
    assert (master["checkpoint_storage"], master["log"]) == (store, {"level": "debug"})


def test_every_password_and_key_comes_from_vault(site):
    made = site.objects("determined")
    pods = [
        made["Deployment/determined-master"]["spec"]["template"],
        config(site)["task_container_defaults"]["gpu_pod_spec"],
    ]
    variables = [each for pod in pods for each in pod["spec"]["containers"][0]["env"] if "valueFrom" in each]
    assert {"DET_DB_PASSWORD", "DET_SECURITY_INITIAL_USER_PASSWORD", "AWS_SECRET_ACCESS_KEY"} <= {
        each["name"] for each in variables
    }
    assert all(f"VaultStaticSecret/{each['valueFrom']['secretKeyRef']['name']}" in made for each in variables)
    assert "password" not in yaml.dump(config(site))


def test_the_server_accepts_it(site, judge):
    assert {"Postgres", "Ingress", "PriorityClass"} <= {manifest["kind"] for manifest in judge.accept_site(site)}


def test_it_needs_gpus_that_kubernetes_schedules(site):
    assert "no Kubernetes pool has GPUs" in site.edit("site.yaml", "count: 1", "scheduler: slurm").problems()[0]
