"""One detector serves `lint` and `diff`, so each text is put to both."""

import pytest

from gitops_gen.changes.redaction import Redactor
from gitops_gen.checks.lint.secrets import secrets
from gitops_gen.kube.secrets import shapes
from tests.support.builds import DEPLOYMENT, app, compare, edited, made
from tests.support.scopes import scope_of

CERTAIN = [
    "password: %s",
    "secrets:\n  db:\n    password: '%s'",
    '  "password": "%s",',
    "usage: client <token>\ntoken: %s",
    '{"token":"${A}","apiKey":"%s","user":"a"}',
    "[db]\r\nbind_password = %s\r\n",
    "export DB_PASSWORD=%s",
    "$config['password'] = '%s';",
    "'password' => '%s',",
    "<server><password>%s</password></server>",
    '<ns:password type="plain"><![CDATA[%s]]></ns:password>',
    '<db user="a" password="%s"/>',
    '<property name="db.password" value="%s"/>',
    '<entry key="password">%s</entry>',
    "<name>fs.s3a.secret.key</name><value>%s</value>",
    '[{"name":"TOKEN","value":"%s"}]',
    "- name: TOKEN\n  value: %s",
    "client --password %s --host a",
    "client --password=$A --api-key=%s",
    "client --token \\\n  '%s'",
    "client \\\n  --token=%s \\\n  --host a",
    "java -Ddb.password=%s -jar a.jar",
    'args: ["--password", "%s"]',
    "args:\n- --password\n- %s",
    "port 6379\nrequirepass %s",
    'masterauth "%s"',
    "  password %s",
    'echo "password: "\nTOKEN="%s"',
]
POSSIBLE = [
    "password: two words %s",
    "password: 'it''s %s'",
    "password: >-\n  a\n\n  %s",
    "passwords:\n- a\n- %s",
    '"credentials": {\n  "a": "%s"\n}',
    'password = """\n%s\n"""',
    "password = a\\\n%s",
    "<password>\n  %s\n</password>",
    "<name>db.password</name>\n<value>%s</value>",
    "define('DB_PASSWORD', '%s');",
    "machine a login b password %s",
    "sentinel auth-pass main %s",
    "ENV API_TOKEN %s",
    "CREATE USER a WITH PASSWORD '%s';",
    "CREATE USER a IDENTIFIED BY '%s';",
    "ALTER ROLE a PASSWORD :'%s';",
    "Server=a;Password=%s;",
    "https://example.org/?token=%s",
    "redis://:%s@cache",
    "curl -H 'Authorization: Basic %s' a",
    "curl -u me:%s a",
    "mysql -u a -p%s",
    "docker login -u a -p %s",
    "redis-cli -a %s ping",
    "- --password=two %s",
    "client --no-password %s",
    "client --tls-secret %s",
]
HARMLESS = [
    "proxy_pass http://%s;",
    "The token expires after %s.",
    "Password for the user %s",
    "kubectl get secret %s",
    "client --password-file %s",
    "client --password --host %s",
    "client --password $A --host %s",
    '{"password": "", "user": "%s"}',
    "- password: ${A}\n  user: %s",
    "<password/><user>%s</user>",
    "max_tokens: %s",
]


def config(text):
    return made("v1/ConfigMap") | {"data": {"file": f"first\n{text}\nlast\n"}}


def judged(manifest):
    """Whether lint reports it, and whether diff shows it."""
    return bool(list(secrets(scope_of([manifest])))), "hunter2" in repr(compare([], [app(manifest)]))


@pytest.mark.parametrize("text", CERTAIN + POSSIBLE + HARMLESS)
def test_lint_reports_what_is_certain_and_diff_hides_what_is_possible(text):
    assert judged(config(text % "hunter2")) == (text in CERTAIN, text in HARMLESS)
    assert Redactor([]).text(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "field",
    [
        "args: [--password, hunter2]",
        "args: [--token=hunter2, a]",
        "command: [sh, -c, 'client --password hunter2']",
        "env: [{name: JAVA_OPTS, value: -Xmx1g -Dpassword=hunter2}]",
    ],
)
def test_a_containers_command_line_is_read_too(field):
    assert judged(edited(DEPLOYMENT, f"spec.template.spec.containers.0.{field}")) == (True, False)


@pytest.mark.parametrize(
    "token",
    [
        "glpat-" + "x" * 30,
        "ghp_" + "x" * 36,
        "hvs." + "x" * 90,
        "AKIA" + "X" * 16,
        "xoxb-123456-" + "x" * 24,
        "hooks.slack.com/services/T1/B1/" + "x" * 24,
        "hf_" + "x" * 34,
        "nvapi-" + "x" * 64,
        "-----BEGIN " + "PRIVATE KEY-----\n" + "x" * 64,
    ],
    ids=lambda token: token[:5],
)
def test_a_token_that_lint_knows_is_hidden_whole_under_any_name(token):
    assert list(shapes.find(token, only_certain=True))
    holders = [{"data": {"a": token}}, {"data": {token: "a"}}, {"a": [{"name": token}, {token: 1}]}, config(token)]
    for holder in holders:
        assert "xx" not in repr(compare([], [app(made("v1/ConfigMap") | holder)])).lower()
