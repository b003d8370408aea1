"""Each expression is true for us, and on a real server."""

import time

import pytest

from gitops_gen.kube import objects
from gitops_gen.kube.cel import expressions
from tests.differential.comparison import Server

TRUTHS = [
    "quantity('1Gi') == quantity('1024Mi') && quantity('1G').isLessThan(quantity('1Gi'))",
    "quantity('1500m').add(quantity('0.5')).sub(1) == quantity('1') && !quantity('1500m').isInteger()",
    "quantity('250m').asApproximateFloat() == 0.25 && quantity('-1').compareTo(quantity('1')) == -1",
    "quantity('2k').asInteger() == 2000 && isQuantity('1e3') && !isQuantity('1GB')",
    "[1, 2, 2].sum() == 5 && [3, 1].min() == 1 && ['a', 'b'].max() == 'b' && !([2, 1].isSorted())",
    "[1, 2, 2].indexOf(2) == 1 && [1, 2, 2].lastIndexOf(2) == 2 && [1].indexOf(3) == -1 && 'ab'.indexOf('b') == 1",
    "sets.contains([1, 2], [2]) && sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2])",
    "'a1b22'.find('[0-9]+') == '1' && 'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'a1b2'.findAll('[0-9]', 1) == ['1']",
    "url('https://example.com:8/a b?x=1').getHost() == 'example.com:8' && url('/a b').getEscapedPath() == '/a%20b'",
    "url('https://example.com/?x=1').getQuery()['x'] == ['1'] && url('https://a').getPort() == '' && !isURL('a/b')",
    "ip('127.0.0.1').isLoopback() && ip('::1').family() == 6 && !isIP('1.2.3') && ip('10.0.0.1').isGlobalUnicast()",
    "cidr('10.0.0.0/8').containsIP('10.1.2.3') && cidr('10.0.0.0/8').containsCIDR(cidr('10.1.0.0/16'))",
    "cidr('10.1.2.3/8').masked() == cidr('10.0.0.0/8') && cidr('10.1.2.3/8').prefixLength() == 8 && !isCIDR('10')",
    "string(ip('10.0.0.1')) == '10.0.0.1' && string(cidr('10.0.0.0/8')) == '10.0.0.0/8'",
    "'A-b'.lowerAscii().split('-').join('_') == 'a_b' && '%s=%d'.format(['a', 1]) == 'a=1'",
]


@pytest.mark.parametrize("expression", TRUTHS)
def test_holds_offline(expression):
    assert expressions.evaluate(expression, {}) is True


def test_holds_on_the_server(api_server):
    """The last validation is the only one that may fail."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    validations = [*({"expression": each} for each in TRUTHS), {"expression": "false", "message": "all others hold"}]
    policy = {
        "matchConstraints": {"resourceRules": [rule | {"resourceNames": ["cel-library"]}]},
        "validations": validations,
    }
    binding = {"policyName": "library", "validationActions": ["Deny"]}
    api_server.kubectl.apply(
        objects.make("admissionregistration.k8s.io/v1", f"ValidatingAdmissionPolicy{kind}", "library", spec=spec)
        for kind, spec in (("", policy), ("Binding", binding))
    )
    server, deadline = Server(api_server), time.monotonic() + 60
    while (reply := server.create(objects.make("v1", "ConfigMap", "cel-library"), "default")).ok:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert "all others hold" in reply.text


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("self.absent == 1", expressions.Failed),
        ("[1][2] == 1", expressions.Failed),
        ("quantity('1GB').isInteger()", expressions.Failed),
        ("[1].all(index, value, value > 0)", expressions.Unsupported),
        ("lists.range(200).all(a, lists.range(200).all(b, true))", expressions.Unsupported),
        ("self.indexOf('a') == 1", expressions.Unsupported),
        ("1 +", expressions.Malformed),
        ("objct.spec == 1", expressions.Malformed),
    ],
)
def test_tells_the_servers_errors_from_our_limits(expression, error):
    with pytest.raises(error) as raised:
        expressions.evaluate(expression, {"self": {}})
    assert raised.type is error
