import pytest

from gitops_gen.build.builder import Builder


def found(sources, *paths):
    build = Builder(sources.repo.root).paths(paths)
    assert build.faults.findings == []
    return {each.name: [str(resource.id) for resource in each.resources] for each in build.applications}


def test_a_folder_gives_its_overlays_and_loose_manifests_but_no_base_patch_or_other_yaml(sources):
    sources.config("all/base/settings.yaml").write("all/base/kustomization.yaml", "resources: [settings.yaml]")
    sources.write("all/prod/kustomization.yaml", "resources: [../base]\nnamespace: prod")
    sources.config("all/prod/spare-patch.yaml", "spare")
    sources.write("all/extra/kustomization.yaml", "kind: Component\npatches: [{path: gone.yaml}]")
    sources.config("all/loose/one.yaml", "loose").write("all/loose/ci.yaml", "stages: [test]")
    sources.write("all/loose/template.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ name }}\n")
    assert found(sources, "all") == {
        "all/prod": ["ConfigMap/prod/settings"],
        "all/loose": ["ConfigMap/loose"],
        "all/loose/template.yaml": [],
    }


def test_what_an_application_syncs_is_judged_once_in_its_namespace(sources):
    sources.config("web/settings.yaml").write("web/kustomization.yaml", "resources: [settings.yaml]")
    sources.application("web", path="web")
    expected = {"root": ["Application/argocd/root", "Application/argocd/web"], "web": ["ConfigMap/web/settings"]}
    assert found(sources, ".") == found(sources, "argocd/prod/root.yaml") == expected


@pytest.mark.parametrize(
    "text",
    [
        '---\n{\n  apiVersion: "v1",\n  kind: "ConfigMap",\n  metadata: {name: "a"},\n}\n',
        "{kind: ConfigMap, apiVersion: v1, metadata: {name: a}}",
        "---\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: a}\n",
    ],
)
def test_a_loose_manifest_is_found_in_any_style(sources, text):
    sources.write("all/a.yaml", text)
    assert found(sources, "all") == {"all": ["ConfigMap/a"]}
