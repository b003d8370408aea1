"""What site.yaml says about a GitLab runner and the pods of its jobs."""

from pydantic import PositiveInt

from gitops_gen.components.component import PlatformSettings
from gitops_gen.components.minio.settings import Bucket, PinnedImage
from gitops_gen.model.resources import Resources
from gitops_gen.model.settings import Name, PodSecurity, Settings, Url


class GpuJobs(Settings):
    """A second runner, with a token of its own, so that only the jobs with its tag take GPUs."""

    pool: str
    """The pool that its jobs run on."""
    count: PositiveInt = 1
    """GPUs for each job."""
    concurrent: PositiveInt = 1
    """How many of its jobs run at once."""
    resources: Resources = Resources.model_construct()
    """CPU and memory of a job's script; by default 4 CPUs and 16Gi."""


class GitlabRunner(PlatformSettings):
    """A GitLab runner that runs each job as a pod."""

    url: Url | None = None
    """GitLab's address; by default the host of the site's repository."""
    ca: str | None = None
    """A PEM file with the authority that signed GitLab's certificate; by default `argocd.repoCa`."""
    concurrent: PositiveInt = 10
    """How many jobs run at once."""
    image: PinnedImage = "docker.io/library/alpine:3.22"
    """For jobs that name none."""
    resources: Resources = Resources.model_construct()
    """CPU and memory of a job's script, and of each of its services; by default 1 CPU and 2Gi."""
    pool: str | None = None
    """The pool that jobs run on; by default any without taints."""
    job_namespace: Name | None = None
    """Where jobs run; by default the runner's namespace followed by -jobs."""
    pod_security: PodSecurity = "baseline"
    """The level of the jobs' namespace. Most CI images run as root, which `restricted` refuses."""
    cache: Bucket | None = None
    """The cache's bucket. There is one whenever the site has an object store, and it keeps objects for 14 days."""
    gpus: GpuJobs | None = None
    """Lets jobs use GPUs."""
