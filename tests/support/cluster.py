"""A real kube-apiserver as the judge of generated objects."""

from dataclasses import dataclass, field
from functools import cached_property

from gitops_gen.clients import kustomize
from gitops_gen.kube import objects, yaml
from gitops_gen.rehearsal.control_plane import ControlPlane
from gitops_gen.rehearsal.syncing import Sync
from tests.support.upstream import Upstream


@dataclass
class Judge:
    """One server serves many tests, so only CRDs and empty namespaces are stored; all else is a dry run."""

    plane: ControlPlane
    upstream: Upstream
    stored: set = field(default_factory=set)

    @cached_property
    def api(self):
        return self.plane.api()

    def accept(self, manifests):
        """Raises Refused, with the server's words, unless it accepts them all under strict validation."""
        kinds = {objects.group_kind(manifest) for manifest in manifests}
        crds = [crd for crd in self.upstream.crds.values() if objects.defined_kind(crd) in kinds]
        names = {objects.identity(manifest).namespace for manifest in manifests} - {""}
        needed = [*crds, *(objects.make("v1", "Namespace", name) for name in names)]
        missing = [each for each in needed if objects.identity(each) not in self.stored]
        self.stored |= set(map(objects.identity, missing))
        Sync(self.api).install(each for each in missing if each in crds)
        for namespace in (each for each in missing if each not in crds):
            self.api.apply(namespace)
        for manifest in manifests:
            self.api.apply(manifest, dry_run=True)

    def accept_site(self, repository):
        """Renders the site, builds every overlay with real kustomize, and has the server judge all of it."""
        repository.run("render")
        overlays = [file.parent for file in repository.root.glob("overlays/*/*/kustomization.yaml")]
        texts = [
            *map(kustomize.build, overlays),
            *(file.read_bytes() for file in repository.root.glob("argocd/*/*.yaml")),
        ]
        manifests = [manifest for text in texts for manifest in yaml.load_all(text)]
        self.accept(manifests)
        return manifests
