import pytest

from tests.support.in_memory import assert_says, bare, make, said, scope_of

STASH, REPLICA_SET = "stash.appscode.com/v1beta1", "spec: {replicaSet: {name: rs0}}"
RULE = "restore-cannot-read-backup"


def job(database, arguments):
    task = f"task: {{params: [{{name: args, value: '{arguments}'}}]}}"
    target = f"target: {{ref: {{kind: AppBinding, name: {database}}}}}"
    return f"spec: {{repository: {{name: dumps, namespace: vision}}, {target}, {task}}}"


def stash(dump="", load="", usage="from: Same", namespace="vision"):
    policy = f"spec: {{usagePolicy: {{allowedNamespaces: {{{usage}}}}}}}"
    return [
        make("stash.appscode.com/v1alpha1/Repository", "dumps", policy),
        make(f"{STASH}/BackupConfiguration", "db", job("old", dump)),
        make(f"{STASH}/RestoreSession", "db", job("new", load), namespace),
    ]


@pytest.mark.parametrize(
    ("source", "dump", "target", "load", "expected"),
    [
        (REPLICA_SET, "--db=a", REPLICA_SET, "", "error … oplog"),
        (REPLICA_SET, "-d a", REPLICA_SET, "--nsInclude=a.*", None),
        (REPLICA_SET, "", REPLICA_SET, "", None),
        ("", "", REPLICA_SET, "", "error … oplog"),
        (REPLICA_SET, "--db=a", "", "", None),
    ],
)
def test_a_replica_set_replays_an_oplog_unless_told_otherwise(source, dump, target, load, expected):
    databases = make("kubedb.com/v1/MongoDB", "old", source), make("kubedb.com/v1/MongoDB", "new", target)
    assert_says(said(scope_of(bare(*databases, *stash(dump, load))), RULE), expected)


@pytest.mark.parametrize(("kind", "expected"), [("MariaDB", None), ("Postgres", "error … another engine")])
def test_the_engines_must_match(kind, expected):
    databases = make("kubedb.com/v1/MySQL", "old"), make(f"kubedb.com/v1/{kind}", "new")
    assert_says(said(scope_of(bare(*databases, *stash())), RULE), expected)


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ("from: Same", "error … does not admit the namespace speech"),
        ("from: All", None),
        ("from: Selector, selector: {matchLabels: {team: a}}", None),
        ("from: Selector, selector: {matchLabels: {team: b}}", "error"),
    ],
)
def test_the_storage_must_admit_the_restore(usage, expected):
    speech = make("Namespace", "speech", namespace=None, labels={"team": "a"})
    assert_says(said(scope_of(bare(speech, *stash(usage=usage, namespace="speech"))), RULE), expected)
