"""What Kubernetes' core kinds make through annotations, which no field path can name."""

from collections.abc import Iterator

from gitops_gen.kinds.logic import KindLogic
from gitops_gen.kube import objects
from gitops_gen.kube.fields import get_annotation
from gitops_gen.kube.objects import Identity, Manifest


def _serving_certificates(service: Manifest) -> Iterator[Identity]:
    """OpenShift makes these."""
    for stage in ("alpha", "beta"):
        if name := get_annotation(service, f"service.{stage}.openshift.io/serving-cert-secret-name"):
            yield Identity("", "Secret", objects.identity(service).namespace, name)


LOGIC = {"Service": KindLogic(creates=_serving_certificates)}
