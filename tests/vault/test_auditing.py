import pytest


def faults(site):
    lines = site.run("vault", "audit", "prod", exits=1).output.splitlines()[:-1]
    return [" ".join(line.partition(":")[0].split()) for line in lines if not line.startswith("warning")]


def test_a_complete_vault_passes(complete):
    assert "no problems" in complete.run("vault", "audit", "prod").output


def test_an_empty_vault_lacks_everything(shop):
    expected = {"missing mount secret", "missing policy test_prod_shop", "missing secret secret/prod/shop PASSWORD"}
    assert expected < set(faults(shop))


def test_each_kind_of_fault_is_listed(complete, vault):
    vault.root.write_data("secret/data/prod/shop", data={"data": {"SESSION_KEY": "x", "OLD": "x"}})
    vault.root.write_data("secret/data/prod/gone/backup", data={"data": {"KEY": "x"}})
    vault.root.write_data("secret/data/other/team", data={"data": {"KEY": "x"}})
    vault.root.sys.create_or_update_policy("test_prod_shop", 'path "secret/*" { capabilities = ["read"] }')
    vault.root.write_data("auth/kubernetes-prod/role/test_prod_shop", data={"bound_service_account_namespaces": "*"})
    assert faults(complete) == [
        "changed policy test_prod_shop",
        "changed role auth/kubernetes-prod/role/test_prod_shop",
        "missing secret secret/prod/shop PASSWORD",
        "unused secret secret/prod/shop OLD",
        "unused secret secret/prod/gone/backup",
    ]


def test_denied_is_not_absent(complete, vault, monkeypatch):
    monkeypatch.setenv("VAULT_TOKEN", vault.token('path "x" { capabilities = ["read"] }'))
    found = faults(complete)
    assert "unreadable secret secret/prod/shop" in found
    assert all(line.startswith("unreadable") for line in found)


@pytest.mark.parametrize("pattern", ["{app}/{env}", "teams/{env}-{app}"])
def test_another_environments_secrets_are_not_unused(shop, vault, pattern):
    shop.edit("site.yaml", "vault: {", f'vault: {{path: "{pattern}", ').run("vault", "apply", "prod", "staging")
    leftover = pattern.format(app="gone", env="prod")
    vault.root.write_data(f"secret/data/{leftover}", data={"data": {"KEY": "x"}})
    assert [line for line in faults(shop) if line.startswith("unused")] == [f"unused secret secret/{leftover}"]
