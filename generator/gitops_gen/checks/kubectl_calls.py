"""The kubectl commands that a pod's own command and arguments show. A script in a file or an image is not seen."""

import re
from typing import NamedTuple

from gitops_gen.checks.pods import Pod
from gitops_gen.kube.fields import get_str, get_strings

_TAKES_A_VALUE = ("-n", "--namespace", "-l", "--selector", "-o", "--output", "-f", "--filename", "--for", "--timeout")


class Call(NamedTuple):
    verb: str
    resources: set[str]
    """As they are written: `pods` in `get pods`, `widget` in `delete widget/old`."""


def of(pod: Pod) -> list[Call]:
    calls: list[Call] = []
    for _, container in pod.containers:
        command = get_strings(container, "command")
        if not command and "kubectl" in get_str(container, "image"):
            command = ["kubectl"]
        script = " ".join([*command, *get_strings(container, "args")]).replace("\\\n", " ")
        calls += map(_parse, re.findall(r"\bkubectl ([^\n;|&)]*)", script))
    return calls


def _parse(arguments: str) -> Call:
    words = [word.strip("'\"") for word in arguments.lower().split()]
    positional = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in _TAKES_A_VALUE
    ]
    verb, resources, *_ = [*positional, "", ""]
    return Call(verb, set(resources.partition("/")[0].split(",")) - {""})
