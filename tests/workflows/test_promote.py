import codecs
import textwrap

import pytest

APP = "image: registry.example.org/web\nworkloads: {web: {}}\n"
SITE = """
environments:
  prod: {cluster: {version: "1.34"}}
  staging: {runsOn: prod}
  review: {runsOn: prod}
"""
DIGEST = "sha256:" + "ab" * 32
FILE = "apps/web/app.yaml"


def running(repo, env):
    return repo.objects("web", env)["Deployment/web-web"]["spec"]["template"]["spec"]["containers"][0]["image"]


# Each line is in the file before and after, unless it starts with - (only before) or + (only after).
LAYOUTS = {
    "comments and spacing": """
         environments:   # where it runs
             prod:
                 # the release
        -        tag:   '1.0'   # checked by hand
        +        tag:   '2.0'   # checked by hand

             staging: { tag: "1.0" }
    """,
    "no quotes": """
         environments:
        -  prod: {tag: v1,  env: {A: b}}
        +  prod: {tag: "2.0",  env: {A: b}}
    """,
    "no tag of its own": """
         tag: "1.0"
         environments:
           prod:  # live
        +    tag: "2.0"
             # why
             env: {A: b}
    """,
    "no tag in the braces": """
         tag: "1.0"
         environments:
        -  prod: {env: {A: b}}
        +  prod: {tag: "2.0", env: {A: b}}
    """,
    "empty braces": """
         tag: "1.0"
        -environments: {prod: {}, staging: {}}
        +environments: {prod: {tag: "2.0"}, staging: {}}
    """,
    "nothing after the colon": """
         tag: "1.0"
         environments:
        -  prod:  # live
        +  prod: {tag: "2.0"}  # live
           staging:
    """,
    "a block scalar": """
         environments:
           prod:
        -    tag: >-
        -      1.0
        +    tag: "2.0"
           staging: {tag: "1.0"}
    """,
    "an alias of a tag": """
         environments:
           staging: {tag: &release "1.0"}
        -  prod: {tag: *release}
        +  prod: {tag: "2.0"}
    """,
    "an anchor on the tag": """
         environments:
        -  prod: {tag: &release "1.0", env: {RELEASE: *release}}
        -  staging: {tag: *release, env: {RELEASE: *release}}
        +  prod: {tag: &release "2.0", env: {RELEASE: *release}}
        +  staging: {tag: "1.0", env: {RELEASE: "1.0"}}
    """,
    "an alias of an environment": """
         environments:
           staging: &all {tag: "1.0"}
        -  prod: *all
        +  prod: {<<: *all, tag: "2.0"}
    """,
    "a merged map": """
         x-all: &all {tag: "1.0"}
         environments:
           prod:
        +    tag: "2.0"
             <<: *all
           staging: *all
    """,
    "an anchor on the environment": """
         environments:
           prod: &all
        -    tag: "1.0"
        -  staging: *all
        -  review: {<<: *all}
        +    tag: "2.0"
        +  staging: {<<: *all, tag: "1.0"}
        +  review: {tag: "1.0", <<: *all}
    """,
    "a digest that would outvote the tag": f"""
         environments:
           prod:
        -    digest: {DIGEST}
        -    tag: "1.0"
        +    tag: "2.0"
    """,
    "a digest in braces": f"""
         environments:
        -  prod: {{tag: "1.0", digest: "{DIGEST}"}}
        +  prod: {{tag: "2.0"}}
    """,
    "a digest for all environments": f"""
         digest: {DIGEST}
         environments:
           staging: {{}}
        -  prod: {{}}
        +  prod: {{digest: null, tag: "2.0"}}
    """,
}


def sides(layout):
    lines = textwrap.dedent(LAYOUTS[layout]).strip("\n").splitlines()
    return (APP + "".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_that_environment_changes_and_the_layout_stays(repo, layout):
    before, after = sides(layout)
    repo.site(SITE).write(FILE, before).run("render")
    others = {file: file.read_bytes() for file in repo.root.glob("overlays/*/web/*") if "prod" not in file.parts}
    repo.run("promote", "web", "--to", "prod", "--tag", "2.0")
    assert repo.read(FILE) == after
    assert running(repo, "prod") == "registry.example.org/web:2.0"
    assert others == {file: file.read_bytes() for file in others}
    repo.run("render", "--check")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
@pytest.mark.parametrize("layout", ["comments and spacing", "no tag of its own", "a digest that would outvote the tag"])
def test_the_encoding_and_line_endings_stay(repo, mark, encoding, layout):
    before, after = (mark + f"# Zoë 🚀\n{text}".replace("\n", "\r\n").encode(encoding) for text in sides(layout))
    repo.site(SITE).write("apps/web/app.yml", before).run("promote", "web", "--to", "prod", "--tag", "2.0")
    assert (repo.root / "apps/web/app.yml").read_bytes() == after


@pytest.mark.parametrize(
    ("staging", "options", "image"),
    [
        ("{tag: 1.10}", ["--from", "staging"], "web:1.10"),
        ("{}", ["--from", "staging"], "web:0.9"),
        ('{tag: "{env}-5"}', ["--from", "staging"], "web:staging-5"),
        (f'{{tag: "2", digest: "{DIGEST}"}}', ["--from", "staging"], f"web:2@{DIGEST}"),
        ("{tag: null, image: registry.example.org/web:7}", ["--from", "staging"], "web:7"),
        ("{}", ["--tag", "null"], "web:null"),
        ("{}", ["--tag", f"3@{DIGEST}"], f"web:3@{DIGEST}"),
        ("{}", ["--digest", DIGEST], f"web:v1@{DIGEST}"),
    ],
)
def test_the_image_comes_from_another_environment_or_the_command(repo, staging, options, image):
    repo.site(SITE).app("web", APP + f'tag: "0.9"\nenvironments:\n  prod: {{tag: v1}}\n  staging: {staging}')
    repo.run("promote", "web", "--to", "prod", *options)
    assert running(repo, "prod") == f"registry.example.org/{image}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("wbe --to prod --tag 2", 'Did you mean "web"?'),
        ("web --to prd --tag 2", 'Did you mean "prod"?'),
        ("web --to staging --tag 2", "does not run in staging"),
        ("web --to prod --from review", "its merge request's image"),
        ("web --to prod --tag web:2", "without the image's name"),
        ("web --to prod --tag=", "not a tag"),
        ("web --to prod --digest 2", "A digest is"),
        ("web --to prod", "Give either"),
        ("web --to prod --tag 2 --from prod", "Give either"),
    ],
)
def test_a_mistake_changes_nothing(repo, arguments, message):
    text = APP + 'environments:\n  prod: {tag: "1"}\n  review: {tag: "{sha}", mergeRequests: {project: hpc/web}}\n'
    assert message in repo.site(SITE).app("web", text).run("promote", *arguments.split(), exits=2).stderr
    assert repo.read(FILE) == text


def test_a_render_that_fails_takes_the_edit_back(repo):
    before, _ = sides("comments and spacing")
    repo.site(SITE).write(FILE, before).run("render")
    repo.edit("overlays/prod/web/kustomization.yaml", "kind:", "# mine\nkind:")
    assert "edited by hand" in repo.run("promote", "web", "--to", "prod", "--tag", "2", exits=2).stderr
    assert repo.read(FILE) == before


def test_anchors_that_cannot_be_untied_are_refused(repo):
    text = APP + 'environments:\n  prod: &all {tag: "1"}\n  staging: {tag: "1", env: *all}\n'
    assert (
        "Anchors tie"
        in repo.site(SITE).app("web", text).run("promote", "web", "--to", "prod", "--tag", "2", exits=2).stderr
    )
    assert repo.read(FILE) == text
