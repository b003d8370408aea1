import pytest

from gitops_gen.argocd import tracking
from gitops_gen.kube.objects import Identity

SECRET = Identity("", "Secret", "shop", "login")
ROLE = Identity("rbac.authorization.k8s.io", "ClusterRole", "", "system:shop")


@pytest.mark.parametrize(
    ("identity", "tracking_id", "owner"),
    [
        (SECRET, "web:/Secret:shop/login", "web"),
        (SECRET, "team_web:/Secret:shop/login", "web"),
        (SECRET, "web:/Secret:other/login", ""),
        (SECRET, "web:secrets.hashicorp.com/VaultStaticSecret:shop/login", ""),
        (SECRET, "web", ""),
        (ROLE, "web:rbac.authorization.k8s.io/ClusterRole:shop/system:shop", "web"),
    ],
)
def test_only_an_id_that_names_the_object_itself_counts(identity, tracking_id, owner):
    assert tracking.owner_by_id(identity, tracking_id) == owner
