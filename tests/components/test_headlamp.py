SITE = """
platform:
  vault: {address: "https://vault.example.org"}
  headlamp: {host: k8s.example.org, oidc: {issuer: "https://id.example.org", clientId: "{{odd}}"}}
"""


def test_it_has_no_rights_of_its_own(repo):
    unit = repo.site("platform: {headlamp: {}}").unit("headlamp")
    assert unit.values["clusterRoleBinding"] == {"create": False}
    assert not unit.chart.cluster_kinds and not unit.vault


def test_the_clients_secret_comes_from_vault(repo, upstream, judge):
    unit = repo.site(SITE).unit("headlamp")
    destination = repo.objects("headlamp")["VaultStaticSecret/headlamp-oidc"]["spec"]["destination"]
    assert destination["name"] == unit.values["config"]["oidc"]["externalSecret"]["name"]
    assert destination["transformation"]["templates"]["OIDC_CLIENT_ID"]["text"] == '{{ "{{" }}odd}}'
    security = [f"securityContext.{key}" for key in ("allowPrivilegeEscalation", "capabilities", "seccompProfile")]
    assert upstream.unknown_values(unit, security) == []
    judge.accept(unit.objects)
