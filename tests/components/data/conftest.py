import pytest

from tests.support.repository import Repository

CLUSTER = '{cluster: {version: "1.34"}}'


class DataSite(Repository):
    """Has Vault, KubeDB and MinIO. The environments `demo` and `review` run on staging's cluster."""

    def platform(self, cluster=CLUSTER, **components):
        ours = {
            "vault": "{address: https://vault.example.org}",
            "kubedb": "{}",
            "minio": "{image: example.org/minio:1}",
        }
        lines = [f"  {name.replace('_', '-')}: {text}" for name, text in (ours | components).items() if text]
        environments = f"prod: {cluster}, staging: {CLUSTER}, demo: {{runsOn: staging}}, review: {{runsOn: staging}}"
        return self.site("\n".join(["platform:", *lines, f"environments: {{{environments}}}"]))

    def shop(self, *lines, name="shop"):
        return self.app(name, "\n".join(["image: example.org/shop:1", "workloads: {web: {port: 80}}", *lines]))

    def variables(self, env="prod"):
        container = self.objects("shop", env)["Deployment/shop-web"]["spec"]["template"]["spec"]["containers"][0]
        return {each["name"]: each.get("value", each.get("valueFrom")) for each in container["env"]}


@pytest.fixture
def site(tmp_path_factory):
    return DataSite(tmp_path_factory.mktemp("site")).platform()


@pytest.fixture
def versions():
    return {"postgres": "17.9", "mysql": "8.4.8", "mariadb": "11.8.5", "redis": "8.2.2", "mongodb": "8.0.17"}


@pytest.fixture
def certificate():
    return "-----BEGIN CERTIFICATE-----\nTUlJQg==\n-----END CERTIFICATE-----\n"
