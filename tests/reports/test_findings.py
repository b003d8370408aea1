import json
from dataclasses import replace
from xml.etree import ElementTree

from gitops_gen.errors import Origin
from gitops_gen.model.findings import Finding, Unchecked, Verdict
from gitops_gen.reports import findings

HOSTILE = "]]></failure>\x00\x1b[2J\nsite.yaml:1: error"
FINDING = Finding("rule", "error", HOSTILE, Origin("a.yaml", 3), "Service/web/a")


def test_a_strangers_text_stays_on_its_line_and_in_its_element():
    verdict = Verdict([FINDING, FINDING], [Unchecked("Thing/a", HOSTILE)])
    text = findings.as_text(verdict)
    assert (len(text.splitlines()), "\x1b" in text) == (4, False)
    cases = ElementTree.fromstring(findings.as_junit(verdict, "validate")).findall("*/testcase")
    assert [case[0].tag for case in cases] == ["failure", "failure", "skipped"]
    assert len({case.get("name") for case in cases}) == 3


def test_json_has_the_promised_keys():
    assert json.loads(findings.as_json(Verdict([FINDING], [Unchecked("Thing/a", "why")]))) == {
        "findings": [
            {
                "rule": "rule",
                "severity": "error",
                "message": HOSTILE,
                "file": "a.yaml",
                "line": 3,
                "object": "Service/web/a",
            }
        ],
        "unchecked": [{"object": "Thing/a", "reason": "why"}],
    }


def test_a_fingerprint_survives_a_moved_line_and_tells_namesakes_apart():
    def fingerprints(*listed):
        return [each["fingerprint"] for each in json.loads(findings.as_code_quality(Verdict(list(listed))))]

    assert fingerprints(FINDING) == fingerprints(replace(FINDING, origin=Origin("a.yaml", 9)))
    assert len(set(fingerprints(FINDING, FINDING))) == 2
