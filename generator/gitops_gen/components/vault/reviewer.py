"""The account with which a Vault outside the cluster asks the API server whether a token is good.

Without one, each app's own token would have to do that. It would need a ClusterRoleBinding, which a review copy must
not have, and the API server's audience, which would let Vault act as the app.
"""

from gitops_gen.components.shared import rbac
from gitops_gen.components.vault.settings import Vault
from gitops_gen.kube import objects
from gitops_gen.model.site import Environment
from gitops_gen.model.units import Unit

NAME = "vault-reviewer"


def is_written(env: Environment, settings: Vault) -> bool:
    """Vault in the cluster uses its own pod's token."""
    return settings.reviewer and env.is_admin and not settings.server


def add(unit: Unit) -> None:
    account = objects.make("v1", "ServiceAccount", NAME, unit.namespace, automountServiceAccountToken=False)
    subjects = [rbac.account(NAME, unit.namespace)]
    owner, kind = {"kubernetes.io/service-account.name": NAME}, "kubernetes.io/service-account-token"
    unit.add(account, ("reviewer",))
    unit.add(rbac.binding(NAME, None, "ClusterRole", "system:auth-delegator", subjects), ("reviewer",))
    token = objects.make("v1", "Secret", NAME, unit.namespace, annotations=owner, type=kind)
    unit.add(token, ("reviewer",), note="Kubernetes fills in a token, which `gitops-gen vault apply` hands to Vault.")
