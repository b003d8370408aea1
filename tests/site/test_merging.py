import pytest


def merged(repo, shared, own):
    repo.site().app("a", f"image: a\ntag: b\nworkloads: {{web: {{}}}}\n{shared}\nenvironments:\n  prod: {own}")
    return repo.load().environments["prod"].apps["a"]


@pytest.mark.parametrize(
    ("shared", "own", "key", "wanted"),
    [
        ("env: {A: a, B: b}", "{env: {B: c}}", "env", {"A": "a", "B": "c"}),
        ("env: {A: a, B: b}", "{env: {B: null}}", "env", {"A": "a"}),
        ("env: {A: a}", "{env: }", "env", {"A": "a"}),
        ("env: {A: a}", "", "env", {"A": "a"}),
        ("needs: [vault]", "{needs: [argocd]}", "needs", ["argocd"]),
        ("user: 5", "{user: null}", "user", 1000),
    ],
)
def test_an_environment_overrides(repo, shared, own, key, wanted):
    assert getattr(merged(repo, shared, own), key) == wanted


def test_manifests_append(repo):
    for name in "xy":
        repo.write(f"apps/a/{name}.yaml", f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: '{name}'}}")
    assert merged(repo, "manifests: [x.yaml]", "{manifests: [y.yaml]}").manifests == ["x.yaml", "y.yaml"]


def test_an_environment_switches_on_what_the_site_has_off(repo):
    repo.site("""
        projects: {vision: {enabled: false}}
        environments:
          prod: {cluster: {version: "1.34"}}
          test: {cluster: {version: "1.34"}, projects: {vision: {enabled: true}}}
    """)
    assert [list(env.projects) for env in repo.load().environments.values()] == [[], ["vision"]]


def test_a_guest_has_its_hosts_platform_and_none_of_its_app_overrides(example):
    example.edit("apps/portal/app.yaml", 'tag: "1.29.0"', 'tag: "1.29.0"\n    env: {ONLY: staging}')
    review, staging = example.load().select(["review", "staging"])
    assert (review.platform, review.pools) == (staging.platform, staging.pools)
    assert "ONLY" not in review.apps["portal"].env
    assert {unit.at[0] for unit in review.units.values()} == {"apps"}


def test_a_map_merges_with_the_shorthand_below_it(example):
    example.edit("site.yaml", "{gpus: {h100: 16}}", "{gpus: {h100: 16}, volumes: {home: {readOnly: true}}}")
    example.edit("apps/portal/app.yaml", "replicas: 4", "health: {startupSeconds: 9}")
    environments = example.load().environments
    volumes = environments["staging"].projects["vision"].volumes
    assert {name: use.read_only for name, use in volumes.items()} == {"scratch": False, "home": True}
    assert environments["prod"].apps["portal"].workloads["web"].health.path == "/up"


def test_components_and_projects_take_placeholders_in_their_namespace(repo):
    repo.site("""
        platform: {cert-manager: {namespace: "certs-{env}"}}
        projects: {vision: {namespace: "{app}-{env}"}}
        environments: {dev: {cluster: {version: "1.34"}}, prod: {cluster: {version: "1.34"}}}
    """).run("render")
    assert "Namespace/certs-prod" in repo.built("cert-manager")
    assert "Namespace/vision-dev" in repo.built("vision", "dev")


def test_a_host_may_follow_its_guest_and_say_that_it_runs_on_nothing(repo):
    repo.site('environments: {dev: {runsOn: prod}, prod: {cluster: {version: "1.34"}, runsOn: null}}')
    assert repo.load().environments["dev"].host.name == "prod"
