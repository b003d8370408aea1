"""The benchmark's inputs: a site of any size, and a folder of plain manifests."""

from pathlib import Path

from gitops_gen.kube import objects, yaml

APP = """\
image: registry.example.org/{name}
files: {{/etc/app.conf: app.conf}}
workloads:
  web:
    port: {port}
    resources: {{requests: {{cpu: 500m, memory: 1Gi}}, limits: {{cpu: 750m}}}}
environments:
"""


def write_site(root: Path, environments: int, apps: int) -> None:
    """Each app is a Deployment, a Service and a ConfigMap; its tag and replicas differ by environment."""
    names = [f"env{number:02}" for number in range(environments)]
    header = "apiVersion: gitops-gen/v1\nname: large\nrepo: https://git.example.org/large.git\nenvironments:\n"
    root.mkdir(parents=True)
    (root / "site.yaml").write_text(header + "".join(f'  {name}: {{cluster: {{version: "1.34"}}}}\n' for name in names))
    overrides = "".join(
        f"  {name}: {{tag: v1.{number}.0, workloads: {{web: {{replicas: {number + 1}}}}}}}\n"
        for number, name in enumerate(names)
    )
    for number in range(apps):
        folder = root / "apps" / f"app{number:03}"
        folder.mkdir(parents=True)
        (folder / "app.yaml").write_text(APP.format(name=folder.name, port=8000 + number) + overrides)
        (folder / "app.conf").write_text("log_level = info\n")


def write_manifests(folder: Path, count: int) -> None:
    """One in each file: as many Deployments as Services, ConfigMaps and Jobs."""
    folder.mkdir(parents=True)
    for number in range(count // 4):
        name, amounts = f"app{number}", {"cpu": "500m", "memory": "1Gi"}
        container = {
            "name": "main",
            "image": f"registry.example.org/{name}:1.0",
            "ports": [{"name": "http", "containerPort": 8000}],
            "env": [{"name": f"SETTING_{index}", "value": "on"} for index in range(8)],
            "envFrom": [{"configMapRef": {"name": name}}],
            "resources": {"requests": amounts, "limits": amounts},
        }
        pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
        bodies = {
            ("apps/v1", "Deployment"): {"spec": {"selector": {"matchLabels": {"app": name}}, "template": pod}},
            ("v1", "Service"): {"spec": {"selector": {"app": name}, "ports": [{"port": 80, "targetPort": "http"}]}},
            ("v1", "ConfigMap"): {"data": {f"KEY_{index}": "value" for index in range(10)}},
            ("batch/v1", "Job"): {"spec": {"template": {"spec": pod["spec"] | {"restartPolicy": "Never"}}}},
        }
        for (version, kind), body in bodies.items():
            manifest = objects.make(version, kind, name, "default", **body)
            (folder / f"{name}-{kind.lower()}.yaml").write_text(yaml.dump(manifest))
