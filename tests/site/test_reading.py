"""Files as people really save and type them."""

import pytest

from gitops_gen.render import tree

APP = "apps/portal/app.yaml"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"# für Zoë\n{text}\n---\n".encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(example, save):
    clean = tree.render(example.load()).files
    for path in ("site.yaml", APP):
        example.write(path, save(example.read(path)))
    assert tree.render(example.load()).files == clean


def test_either_ending_will_do_but_not_both(example):
    clean = tree.render(example.load()).files
    for path in ("site.yaml", APP):
        (example.root / path).rename((example.root / path).with_suffix(".yml"))
    assert tree.render(example.load()).files == clean
    assert "Keep one" in example.write("site.yaml", "a: b").problems()[0]


def test_another_encoding_is_named(example):
    example.write("site.yaml", f"{example.read('site.yaml')}# für\n".encode("latin-1"))
    assert "Save the file as UTF-8" in example.problems()[0]


def test_anchors_and_merge_keys(repo):
    repo.site("""
        x-cluster: &cluster {cluster: {version: 1.30}, revision: stable}
        environments:
          prod: *cluster
          test: {<<: *cluster, revision: main}
    """)
    found = [(env.cluster.version, env.header.revision) for env in repo.load().environments.values()]
    assert found == [("1.30", "stable"), ("1.30", "main")]


@pytest.mark.parametrize("tag", ["1.10", "0123", "12345e7", "1_000", "no", "0x1F"])
def test_a_tag_keeps_its_spelling(repo, tag):
    repo.site().app("a", f"image: a\nworkloads: {{web: {{}}}}\nenvironments: {{prod: {{tag: {tag}}}}}").run("render")
    assert repo.built("a")["Deployment/a-web"]["spec"]["template"]["spec"]["containers"][0]["image"] == f"a:{tag}"


def test_text_reaches_the_cluster_as_it_was_typed(repo, api_server):
    typed = 'A: no\nB: 0644\nC: 12345e7\nD: "{{ x }}"\nE: 1:30\nF: 2024-01-01\nenabled: false\nG: |\n  one\n  two\n'
    wanted = ["no", "0644", "12345e7", "{{ x }}", "1:30", "2024-01-01", "false", "one\ntwo\n"]
    block = "".join(f"      {line}\n" for line in typed.splitlines())
    app = "image: a\ntag: b\nnamespace: default\nenv: {A: x}\nworkloads: {web: {}}\nenvironments:\n  prod:\n    env:\n"
    repo.site().app("a", app + block).run("render")
    manifest = repo.built("a")["Deployment/a-web"]
    api_server.kubectl.apply([manifest | {"metadata": {"name": "typed-text", "namespace": "default"}}])
    stored = api_server.kubectl.get("deployment", "typed-text", "--namespace=default")
    assert [each["value"] for each in stored["spec"]["template"]["spec"]["containers"][0]["env"]] == wanted


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("name: test", "name:\N{NO-BREAK SPACE}test", "no-break space"),
        ("apiVersion", "```yaml\napiVersion", "Markdown fence"),
        ("name: test", "<<<<<<< HEAD\nname: a\n=======\nname: b\n>>>>>>> other", "merge conflict"),
    ],
)
def test_what_came_with_pasting_or_merging_is_named(repo, old, new, words):
    (problem,) = repo.site().edit("site.yaml", old, new).problems()
    assert words in problem
