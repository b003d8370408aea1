import json
import re

import pytest

from gitops_gen.clients import process
from gitops_gen.kube import yaml
from tests.support.promtool import find

SITE = """
platform:
  vault: {address: "https://vault.example.org"}
  gpu-operator: {}
  rdma: {networks: {roce: {pools: [h100]}}}
  kubedb: {}
  monitoring: {host: "grafana.{env}.example.org", receiver: slack, idleHours: 1}
environments:
  prod:
    cluster: {version: "1.34"}
    pools: {h100: {machine: BM.GPU.H100.8, count: 2}, services: {cpu: 16, memory: 64Gi, nodeSelector: {pool: a}}}
"""
NODE = {'kube_node_labels{node="n",label_node_kubernetes_io_instance_type="BM.GPU.H100.8"}': "1+0x70"}
GPU, POD = 'job="gpus",node="n",gpu="0"', 'exported_namespace="vision",exported_pod="p"'
XID, LINK = f"DCGM_FI_DEV_XID_ERRORS{{{GPU}}}", '{node="n",device="mlx5_0",port="1"}'
BACKUP = 'kube_backupsession_created{{namespace="a",backup="db",phase="{}"}}'.format
SCHEDULE = 'kube_backupconfiguration_created{{namespace="a",name="db"{}}}'.format
SECRET = 'kube_vaultstaticsecret_condition{{namespace="a",name="s",type="{}"}}'.format
APP = 'argocd_app_info{{name="a",sync_status="{}",health_status="{}",autosync_enabled="{}"}}'.format


def gpus(count):
    return {f'DCGM_FI_DEV_GPU_TEMP{{job="gpus",node="n",UUID="{index}"}}': "40+0x70" for index in range(count)}


# The alert that fires after 70 minutes, if any, and the series, one sample a minute.
CASES = [
    ("GpuXidError", {XID: "0+0x40 79+0x30"}),
    (None, {XID: "79+0x70"}),
    (None, {XID: "0+0x40 31+0x30"}),
    ("GpuMissing", NODE | gpus(7)),
    ("GpuMissing", NODE),
    (None, NODE | gpus(8)),
    ("GpuIdle", {f"DCGM_FI_DEV_GPU_UTIL{{{GPU},{POD}}}": "1+0x70"}),
    ("GpuIdle", {f'DCGM_FI_PROF_GR_ENGINE_ACTIVE{{{GPU},{POD},GPU_I_ID="3"}}': "0+0x70"}),
    (None, {f"DCGM_FI_DEV_GPU_UTIL{{{GPU},{POD}}}": "0+0x30 90 0+0x38"}),
    (None, {f"DCGM_FI_DEV_GPU_UTIL{{{GPU}}}": "0+0x70"}),
    ("RdmaLinkDown", {f"node_infiniband_state_id{LINK}": "4+0x50 1+0x20"}),
    (None, {f"node_infiniband_state_id{LINK}": "1+0x70"}),
    ("RdmaLinkFlapping", {f"node_infiniband_link_downed_total{LINK}": "0+1x70"}),
    ("BackupFailed", {BACKUP("Failed"): "200+0x70"}),
    ("BackupFailed", {BACKUP("Failed"): "200+0x70", BACKUP("Succeeded"): "100+0x70"}),
    (None, {BACKUP("Failed"): "200+0x70", BACKUP("Succeeded"): "300+0x70"}),
    ("BackupNotReady", {SCHEDULE(',phase="NotReady"'): "200+0x70"}),
    ("BackupNotReady", {SCHEDULE(""): "200+0x70"}),
    (None, {SCHEDULE(',phase="NotReady"'): "200+0x10 stale", SCHEDULE(',phase="Ready"'): "_x10 200+0x60"}),
    (None, {SCHEDULE(',phase="NotReady",paused="true"'): "200+0x70"}),
    ("SecretNotSynced", {SECRET("Healthy"): "1+0x40 0+0x30"}),
    (None, {SECRET("Healthy"): "1+0x70", SECRET("SecretSynced"): "0+0x70"}),
    ("ApplicationOutOfSync", {APP("OutOfSync", "Healthy", "true"): "1+0x70"}),
    (None, {APP("OutOfSync", "Healthy", "false"): "1+0x70"}),
    ("ApplicationDegraded", {APP("Synced", "Degraded", "true"): "1+0x70"}),
]


@pytest.fixture
def unit(repo):
    return repo.site(SITE).unit("monitoring")


def spec_of(unit, kind):
    (found,) = [each for each in unit.objects if each["kind"] == kind]
    return found.get("spec") or found["data"]


def promtool(folder, *arguments, **files):
    for name, content in files.items():
        (folder / name).write_text(yaml.dump(content))
    process.run([find() or pytest.skip("put promtool on PATH"), *arguments], cwd=folder)


def test_each_alert_fires_when_it_should_and_only_then(unit, tmp_path):
    rules = spec_of(unit, "PrometheusRule")
    alerts = {rule["alert"] for group in rules["groups"] for rule in group["rules"] if "alert" in rule}
    assert alerts == {alert for alert, _ in CASES if alert}
    tests = [
        {
            "name": str(series),
            "input_series": [{"series": name, "values": values} for name, values in series.items()],
            "promql_expr_test": [
                {
                    "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                    "eval_time": "70m",
                    "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else [],
                }
            ],
            "interval": "1m",
        }
        for alert, series in CASES
    ]
    promtool(tmp_path, "check", "rules", "rules", rules=rules)
    promtool(tmp_path, "test", "rules", "tests", tests={"rule_files": ["rules"], "tests": tests})


def test_the_dashboards_queries_parse(unit, tmp_path):
    panels = json.loads(spec_of(unit, "ConfigMap")["gpus.json"])["panels"]
    rules = [{"record": f"panel{panel['id']}", "expr": panel["targets"][0]["expr"]} for panel in panels]
    promtool(tmp_path, "check", "rules", "rules", rules={"groups": [{"name": "panels", "rules": rules}]})


def test_what_the_rules_ask_for_is_collected(unit):
    rules, state = yaml.dump(spec_of(unit, "PrometheusRule")), unit.values["kube-state-metrics"]
    resources = state["customResourceState"]["config"]["spec"]["resources"]
    made = {f"{each['metricNamePrefix']}_{each['metrics'][0]['name']}" for each in resources}
    assert set(re.findall(r"kube_\w+", rules)) == made | {"kube_node_labels"}
    assert state["metricLabelsAllowlist"] == ["nodes=[node.kubernetes.io/instance-type]"]
    assert {"targetLabel": "job", "replacement": "gpus"} in spec_of(unit, "ServiceMonitor")["endpoints"][0][
        "relabelings"
    ]


def test_a_site_has_only_the_alerts_of_what_it_runs(repo):
    unit = repo.site("platform: {monitoring: {managed: false, labels: {release: theirs}}}").unit("monitoring")
    assert [group["name"] for group in spec_of(unit, "PrometheusRule")["groups"]] == ["applications"]
    assert not unit.chart and all(each["metadata"]["labels"] == {"release": "theirs"} for each in unit.objects)


def test_the_chart_knows_our_values_and_the_server_our_objects(repo, unit, upstream, judge):
    of_subcharts = ["grafana.rbac.namespaced", "grafana.grafana.ini"]
    of_subcharts += [f"kube-state-metrics.{key}" for key in ("metricLabelsAllowlist", "customResourceState", "rbac")]
    assert upstream.unknown_values(unit, of_subcharts) == []
    assert unit.values["grafana"]["grafana.ini"]["server"]["root_url"] == "http://grafana.prod.example.org"
    judge.accept(unit.objects)
