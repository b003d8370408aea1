"""A repository describes an operator that we have never heard of, in one file."""

import json
import re

import pytest

from gitops_gen import notices
from tests.support.repository import PROJECT

# The example of the manual, so that it is known to work.
DESCRIPTION = re.search(r"```yaml\n(.*?)```", (PROJECT / "docs/kinds.md").read_text(), re.DOTALL)[1]
FILE = "kinds/ledgers.example.org.yaml"
OBJECTS = """
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec: {hard: {requests.memory: 8Gi, requests.storage: 50Gi}}
---
apiVersion: v1
kind: Secret
metadata: {name: licence}
stringData: {key: none}
---
apiVersion: v1
kind: Pod
metadata: {name: reader}
spec:
  containers:
  - name: a
    image: a:1
    resources: {requests: {memory: 1Gi}}
    env: [{name: URL, valueFrom: {secretKeyRef: {name: books-login, key: url}}}]
"""
LEDGER = """
apiVersion: ledgers.example.org/v1
kind: Ledger
metadata: {name: books}
spec:
  members: 3
  format: 1
  currency: EUR
  licenceSecret: licence
  resources: {requests: {memory: 1Gi}}
  volume: {resources: {requests: {storage: 10Gi}}}
"""


@pytest.fixture
def site(repo):
    repo.site("platform: {books: {path: objects.yaml, manifests: [ledger.yaml]}}")
    return repo.write(FILE, DESCRIPTION).write("objects.yaml", OBJECTS).write("ledger.yaml", LEDGER)


def findings(repo, *arguments):
    found = json.loads(repo.run("validate", *arguments, "--format", "json", exits=None).stdout)["findings"]
    return [(each["rule"], each["object"].partition("/")[0]) for each in found]


def ledger_change(repo, *arguments):
    found = json.loads(repo.run("diff", *arguments, "--base", "HEAD", "--format", "json", exits=None).stdout)
    (change,) = [each for each in found["changes"] if each["object"].startswith("Ledger/")]
    return change["risk"], change["reason"]


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("ledger.yaml", "EUR", "CHF", []),
        ("ledger.yaml", "Secret: licence", "Secret: license", [("missing-reference", "Ledger")]),
        ("objects.yaml", "{key: none}", "{other: none}", [("missing-key", "Ledger")]),
        ("objects.yaml", "key: url", "key: uri", [("missing-key", "Pod")]),
        ("ledger.yaml", "memory: 1Gi", "memory: 3Gi", [("quota-exceeded", "Ledger")]),
        ("ledger.yaml", "storage: 10Gi", "storage: 20Gi", [("quota-exceeded", "Ledger")]),
    ],
)
def test_validate_judges_its_references_and_pods(site, file, old, new, expected):
    site.edit(file, old, new).run("render")
    assert findings(site) == expected


def test_without_the_file_none_of_that_is_known(site):
    (site.root / FILE).unlink()
    site.edit("ledger.yaml", "memory: 1Gi", "memory: 3Gi").run("render")
    assert findings(site) == [("missing-reference", "Pod")]
    assert "annotations" not in site.objects("books")["Ledger/books"]["metadata"]


def test_render_protects_its_data_and_gives_argo_cd_its_health_check(site):
    site.run("render")
    site.commit()
    assert "resource.customizations.health.ledgers.example.org_Ledger" in site.unit("argocd").values["configs"]["cm"]
    site.edit("site.yaml", "[ledger.yaml]", "[]").run("render")
    assert ledger_change(site)[1].startswith("Left behind: it is protected")


@pytest.fixture
def plain(repo):
    """A repository with no site."""
    repo.write(".gitops-gen.yaml", "waivers: []\n").write(FILE, DESCRIPTION)
    repo.write("k/objects.yaml", OBJECTS).write("k/ledger.yaml", LEDGER).commit()
    return repo


def test_a_repository_without_a_site_describes_kinds_too(plain):
    plain.edit("k/ledger.yaml", "memory: 1Gi", "memory: 3Gi")
    assert findings(plain, "--path", ".", "-n", "default") == [("quota-exceeded", "Ledger")]


@pytest.mark.parametrize(
    ("old", "new", "risk", "said"),
    [
        ("format: 1", "format: 2", "disruptive", "from format 1 to 2"),
        ("EUR", "CHF", "blocked", "spec.currency is immutable"),
        ("storage: 10Gi", "storage: 5Gi", "blocked", "cannot shrink"),
        ("memory: 1Gi", "memory: 2Gi", "restart", "new resources"),
        ("members: 3", "members: 0", "disruptive", "scaled to zero"),
        ("members: 3", "members: 4", "none", "Applied in place"),
    ],
)
def test_diff_judges_its_changes(plain, old, new, risk, said):
    found = ledger_change(plain.edit("k/ledger.yaml", old, new), "--path", "k")
    assert (found[0], said in found[1]) == (risk, True)


@pytest.mark.parametrize("description", ["stays", "goes too", "is softened", "is new", "was faulty"])
def test_diff_knows_of_the_data_if_either_side_describes_it(plain, description):
    if description in ("is new", "was faulty"):
        plain.write(FILE, "" if description == "is new" else "{group: a.org, kinds: {Ledger: 1}}").commit()
        plain.write(FILE, DESCRIPTION)
    elif description == "goes too":
        (plain.root / FILE).unlink()
    elif description == "is softened":
        plain.edit(FILE, "holdsData: true", "holdsData: false").edit(FILE, "risk: destructive", "risk: none")
    (plain.root / "k/ledger.yaml").unlink()
    assert ledger_change(plain, "--path", "k")[0] == "destructive"


def test_a_scope_that_only_one_side_knows_moves_no_object(plain):
    plain.edit("k/ledger.yaml", "name: books", "name: books, namespace: a").commit()
    plain.edit(FILE, "scope: Namespaced", "scope: Cluster").edit("k/ledger.yaml", "members: 3", "members: 4")
    assert ledger_change(plain, "--path", "k")[0] == "none"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("holdsData:", "holdData:", 'unknown key "holdData". Did you mean "holdsData"?'),
        ("group: ledgers", "grup: ledgers", 'unknown key "grup". Did you mean "group"?'),
        ("kinds:", "kind:", 'unknown key "kind". Did you mean "kinds"?'),
        ("to: Secret", "too: Secret", 'unknown key "too". Did you mean "to"?'),
        ("risk: destructive", "risk: destrucive", 'unknown risk "destrucive". Did you mean "destructive"?'),
        ("holdsData: true", "holdsData: [a]", '"holdsData" has the wrong type. Make it true or false.'),
        ("at: spec.licenceSecret", "at: spec..a", '"spec..a" is not a field. Write it as spec.pools[].name'),
        ("group: ledgers.example.org", "group: a.org/v1", '"a.org/v1" is not an API group. Write the part'),
    ],
)
def test_a_fault_in_the_file_is_given_with_its_line_and_a_remedy(site, old, new, said):
    line = DESCRIPTION[: DESCRIPTION.index(old)].count("\n") + 1
    (problem,) = site.edit(FILE, old, new).problems()
    assert problem.startswith(f"{FILE}:{line}: {said}")


def test_a_folder_of_that_name_may_be_for_something_else(repo):
    repo.write("kinds/notes.yaml", "- a\n").write("k/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
    repo.commit()
    assert findings(repo, "--path", "k") == []
    repo.site().write("kinds/notes.yaml", repo.read("k/a.yaml")).run("render")


@pytest.mark.parametrize(
    ("other", "is_mentioned"),
    [
        ("- a\n", False),
        ("replicas: 2\nimage: {tag: v1}\n", False),
        ("{{- if .Values.on }}\na: [\n", False),
        ("{group: apps, version: v1, kind: Deployment}", True),
        ("kinds: {Ledger: {holdsData: true}}", True),
        ("group: [\n", True),
    ],
)
def test_other_yaml_beside_a_description_is_passed_over(site, other, is_mentioned):
    assert site.write("kinds/other.yaml", other).load().kinds.files == (FILE,)
    notices.take()  # only a command prints and clears them
    assert ("kinds/other.yaml" in site.run("render").stderr) is is_mentioned


def test_a_description_that_is_not_yaml_is_refused(site):
    (problem,) = site.write(FILE, "group: a.org\nkinds: [\n").problems()
    assert problem.startswith(FILE)
    assert "not valid YAML" in problem


def test_a_link_out_of_the_repository_is_not_read(site, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "a.yaml"
    outside.write_text(DESCRIPTION)
    (site.root / "kinds/a.yaml").symlink_to(outside)
    assert site.problems() == ["kinds/a.yaml:1: this link leaves the repository. Copy the file into it."]
