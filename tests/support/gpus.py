"""Sites with GPU pools."""

from gitops_gen.kube import yaml

H100 = "h100: {machine: BM.GPU.H100.8, count: 4}"
DGX = "dgx: {machine: DGX-H100, count: 2}"
A3 = "a3: {machine: a3-highgpu-8g, count: 4}"
CPU = "cpu: {cpu: 16, memory: 64Gi, count: 2, nodeSelector: {pool: cpu}}"


def site(repo, pools=H100, platform="", project=None, distribution="kubernetes"):
    """Each argument is the inside of a flow map. Line 4 has the platform, 5 the project `p`, and 9 the pools."""
    projects = "" if project is None else f"p: {{{project}}}"
    return repo.site(f"""
        platform: {{{platform}}}
        projects: {{{projects}}}
        environments:
          prod:
            cluster: {{version: "1.34", distribution: {distribution}}}
            pools: {{{pools}}}
    """)


def prod(repo):
    return repo.load().environments["prod"]


def job(repo, options="", *command, name="train", project="p"):
    """What `job` prints, parsed."""
    return yaml.load(run_job(repo, options, *command, name=name, project=project).stdout)


def run_job(repo, options, *command, name="train", project="p", exits=0):
    fixed = ["--env", "prod", "--project", project, "--image", "registry.example.org/train:1"]
    return repo.run("job", name, *fixed, *options.split(), "--", *command, exits=exits)


def variables(container):
    return {each["name"]: each.get("value", each.get("valueFrom")) for each in container["env"]}
