import tomllib

import pytest

from gitops_gen.kube import yaml

GPU_CLUSTER = (
    '{cluster: {version: "1.34"}, pools: {h100: {machine: BM.GPU.H100.8, count: 2}}, platform: {gitlab-runner: %s}}'
)


def runner_of(unit):
    assert "{{" not in unit.values["runners"]["config"], "Helm would run it as a template"
    (runner,) = tomllib.loads(unit.values["runners"]["config"])["runners"]
    return runner


def test_the_runners_toml_names_its_bucket(site):
    unit = site.platform(gitlab_runner="{}").unit("gitlab-runner")
    cache = runner_of(unit)["cache"]["s3"]
    assert (cache["ServerAddress"], cache["Insecure"]) == ("minio.minio.svc", True)
    assert f"VaultStaticSecret/bucket-{cache['BucketName']}" in site.objects("gitlab-runner-cache")
    secret = site.objects("gitlab-runner")[f"VaultStaticSecret/{unit.values['runners']['cache']['secretName']}"]
    assert list(secret["spec"]["destination"]["transformation"]["templates"]) == ["accesskey", "secretkey"]
    assert unit.values["gitlabUrl"] == "https://git.example.org"


def test_without_an_object_store_there_is_no_cache(site):
    assert "cache" not in runner_of(site.platform(minio="", gitlab_runner="{}").unit("gitlab-runner"))


def test_private_authorities_reach_the_runner_and_its_jobs(site, certificate):
    site.write("ca.pem", certificate)
    site.platform(minio="", s3="{endpoint: 'https://s3.example.org:9000', ca: ca.pem}", gitlab_runner="{ca: ca.pem}")
    unit = site.unit("gitlab-runner")
    runner = runner_of(unit)
    assert (runner["cache"]["s3"]["ServerAddress"], runner["cache"]["s3"]["Insecure"]) == ("s3.example.org:9000", False)
    assert f"Secret/{runner['kubernetes']['volumes']['secret'][0]['name']}" in site.objects("gitlab-runner-jobs")
    assert list(site.objects("gitlab-runner")[f"Secret/{unit.values['certsSecretName']}"]["data"]) == [
        "git.example.org.crt"
    ]


def test_jobs_run_apart_from_the_token_and_from_the_platform(site):
    unit = site.platform(gitlab_runner="{}").unit("gitlab-runner")
    kubernetes = runner_of(unit)["kubernetes"]
    assert kubernetes["namespace"] == unit.values["runners"]["jobNamespace"] != unit.namespace
    assert kubernetes["automount_service_account_token"] is False
    assert "*" not in yaml.dump(unit.values["rbac"])
    labels = site.objects("gitlab-runner-jobs")["Namespace/gitlab-runner-jobs"]["metadata"]["labels"]
    assert (labels["gitops-gen/role"], labels["pod-security.kubernetes.io/enforce"]) == ("ci", "baseline")


def test_only_the_second_runner_takes_gpus(site):
    site.platform(GPU_CLUSTER % "{gpus: {pool: h100, count: 2, concurrent: 3}}")
    plain, gpu = site.unit("gitlab-runner"), site.unit("gitlab-runner-gpu")
    kubernetes = runner_of(gpu)["kubernetes"]
    assert kubernetes["node_selector"] == {"node.kubernetes.io/instance-type": "BM.GPU.H100.8"}
    assert kubernetes["node_tolerations"] == {"nvidia.com/gpu": "NoSchedule"}
    assert yaml.load(kubernetes["pod_spec"][0]["patch"])["containers"][0]["resources"]["limits"] == {
        "nvidia.com/gpu": 2
    }
    assert runner_of(gpu)["feature_flags"] == {"FF_USE_ADVANCED_POD_SPEC_CONFIGURATION": True}
    assert "nvidia" not in plain.values["runners"]["config"]
    assert not plain.vault.paths.keys() & gpu.vault.paths.keys()
    quota = site.objects("gitlab-runner-jobs")["ResourceQuota/gitlab-runner-jobs"]
    assert quota["spec"]["hard"] == {"requests.nvidia.com/gpu": "6"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("{gpus: {pool: h100, count: 9}}", "has 8 GPUs"),
        ("{gpus: {pool: h10}}", 'Did you mean "h100"'),
        ("{resources: {limits: {nvidia.com/gpu: 1}}}", 'use "gpus"'),
        ("{image: 'a:{{ x }}'}", "not an image"),
    ],
)
def test_a_runner_that_cannot_work_is_refused(site, settings, words):
    assert words in site.platform(GPU_CLUSTER % settings).problems()[0]


def test_sonarqube_logs_in_to_a_database_that_is_there_first(site):
    site.platform(kubedb="", sonarqube="{host: sonar.example.org, database: {size: 20Gi, backup: {}}}")
    unit, made = site.unit("sonarqube"), site.objects("sonarqube-db")
    jdbc = unit.values["jdbcOverwrite"]
    assert jdbc["jdbcUrl"] == "jdbc:postgresql://sonarqube-db:5432/sonarqube"
    assert made["Postgres/sonarqube-db"]["spec"]["storage"]["resources"]["requests"]["storage"] == "20Gi"
    secret = made[f"VaultStaticSecret/{jdbc['jdbcSecretName']}"]["spec"]["destination"]
    assert jdbc["jdbcSecretPasswordKey"] in secret["transformation"]["templates"]
    assert {"Job/sonarqube-db-setup", "BackupConfiguration/sonarqube-db"} <= made.keys()
    assert site.unit("kubedb").wave < site.unit("sonarqube-db").wave < unit.wave


def test_both_lint_clean(site):
    site.platform(gitlab_runner="{}", sonarqube="{}").run("render", "prod")
    assert "secret-in-git" not in site.run("lint").output


def test_the_server_accepts_both_and_their_charts_read_our_values(site, upstream, judge):
    site.platform(GPU_CLUSTER % "{gpus: {pool: h100}}", sonarqube="{host: sonar.example.org}")
    units = site.load().environments["prod"].units
    judge.accept(
        [each for name, unit in units.items() if name.startswith(("gitlab", "sonar")) for each in unit.objects]
    )
    # These are only comments in the values files. Each was found in the chart's templates.
    runner = ["gitlabUrl", "serviceAccount.create", "runners.secret", "runners.jobNamespace", "podSecurityContext"]
    assert upstream.unknown_values(units["gitlab-runner-gpu"], confirmed=runner) == []
    jdbc = ["jdbcOverwrite.jdbcSecretName", "jdbcOverwrite.jdbcSecretPasswordKey"]
    passcode = ["monitoringPasscodeSecretName", "monitoringPasscodeSecretKey"]
    confirmed = [*jdbc, *passcode, "fullnameOverride", "setAdminPassword", "env"]
    assert upstream.unknown_values(units["sonarqube"], confirmed=confirmed) == []
