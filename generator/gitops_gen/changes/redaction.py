"""From changed fields to what a report may show of them.

A Secret's values are never shown. Elsewhere a value is hidden when its name says that it is a secret, when it has the
shape of one, or when a Secret holds it too.
"""

import base64
import difflib
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from gitops_gen.changes import fields
from gitops_gen.changes.fields import Delta, Steps
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.changes import Field

HIDDEN = "(hidden)"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

_SECRET_NAME = re.compile(
    r"(passw(or)?d|passphrase|(?<!by)pass|pwd?|secret|token|credentials?|licen[cs]e|dsn|dockerconfigjson|[a-z]key"
    r"|authorization|connectionstring|stringdata|salt|keybase)s?"
    r"(data|value|hash|b64|base64|\d+|prod(uction)?|stag(e|ing)|dev|test|old|new|previous)?$"
)
_POINTS_AT_SECRET = re.compile(r"^(existing|automount|topologykey|imagepullsecrets|selectorkey|labelkey)|.tokens$")
_PUBLIC = ("apiVersion", "kind", "metadata", "type", "immutable", "application")
_POINTERS = frozenset(("name", "namespace", "kind", "path", "secretName", "existingSecret", "defaultMode"))
_ASSIGNMENT = re.compile(r"""(?<![\w.-])([\w.-]{2,80})["']?[ \t]*[:=][ \t]*(?=\S)""")
_HEADING = re.compile(r"""([ \t-]*)["']?([\w.-]+)["']?:[ \t]*(?:[|>][-+]?)?\s*""")
_NAMED_ENTRY = re.compile(r"""[ \t-]*name:[ \t]*["']?([\w.-]+)["']?\s*""")
_URL_PASSWORD = re.compile(r"(://[^\s/:@]*:)[^\s/]+(?=@)")
_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z)")
_SHORTEST_KNOWN = 8  # a shorter value, such as "admin", is as likely to be an ordinary word


class Redactor:
    def __init__(self, manifests: Iterable[Manifest]) -> None:
        values = {value for manifest in manifests for value in _secret_values(manifest)}
        self._known = sorted((value for value in values if len(value) >= _SHORTEST_KNOWN), key=len, reverse=True)

    def field(self, delta: Delta, *holders: Manifest, manager: str = "") -> Field:
        """`holders` are the objects that were compared."""
        path, before, after = delta
        name = _URL_PASSWORD.sub(rf"\1{HIDDEN}", fields.text(path))  # an address can be the key of a list's entry
        if LAST_APPLIED in path or any(_is_in_secret(holder, path) for holder in holders):
            old, new = (None if value is None else HIDDEN for value in (before, after))
            return Field(name, old, new, manager=manager)
        texts = [value or "" for value in (before, after) if isinstance(value, str | None)]
        if len(texts) == 2 and any("\n" in text.rstrip("\n") for text in texts) and not _is_secret(path):
            return Field(name, diff=self._text_diff(*texts), manager=manager)
        return Field(name, self._value(before, path), self._value(after, path), manager=manager)

    def text(self, text: str) -> str:
        """With as many lines as before."""
        text = _PRIVATE_KEY.sub(lambda key: "\n".join(HIDDEN for _ in key[0].split("\n")), text)
        for value in self._known:
            text = text.replace(value, "\n".join(HIDDEN for _ in value.split("\n")))
        lines, block = _URL_PASSWORD.sub(rf"\1{HIDDEN}", text).split("\n"), None
        for number, line in enumerate(lines):
            indent = len(line) - len(line.lstrip())
            if block is not None and (indent > block or not line.strip()):
                lines[number] = line[:indent] + (HIDDEN if line.strip() else "")
                continue
            heading = _HEADING.fullmatch(line) or _NAMED_ENTRY.fullmatch(line)
            block = indent if heading and _is_secret_name(heading[heading.lastindex or 0]) else None
            if found := next((each for each in _ASSIGNMENT.finditer(line) if _is_secret_name(each[1])), None):
                lines[number] = line[: found.end()] + HIDDEN
        return "\n".join(lines)

    def _value(self, value: Any, path: Steps) -> Any:
        if isinstance(value, dict):
            if value.get("kind") == "Secret":  # a manifest among a chart's values
                value = value | {key: HIDDEN for key in ("data", "stringData") if key in value}
            named = (fields.Item(value["name"]),) if isinstance(value.get("name"), str) else ()
            return {key: self._value(each, (*path, *named, key)) for key, each in value.items()}
        if isinstance(value, list):
            flags = ["", *(each if isinstance(each, str) and each.startswith("-") else "" for each in value)]
            return [
                self._value(each, (*path, flag) if flag else path) for flag, each in zip(flags, value, strict=False)
            ]
        if value is None or isinstance(value, bool):
            return value
        if _is_secret(path):
            return HIDDEN
        return self.text(value) if isinstance(value, str) else value

    def _text_diff(self, before: str, after: str) -> str:
        """The real lines are compared and the redacted ones shown, so a changed password still shows as a change."""
        old, new = before.removesuffix("\n"), after.removesuffix("\n")
        if old == new:
            return "\\ only the line break at the end differs"
        shown_old, shown_new, lines = self.text(old).split("\n"), self.text(new).split("\n"), []
        matcher = difflib.SequenceMatcher(None, old.split("\n") if old else [], new.split("\n") if new else [])
        for hunk in matcher.get_grouped_opcodes(2):
            (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
            lines.append(f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@")
            for tag, old_from, old_to, new_from, new_to in hunk:
                lines += [(" " if tag == "equal" else "-") + line for line in shown_old[old_from:old_to]]
                lines += ["+" + line for line in shown_new[new_from:new_to] if tag != "equal"]
        return "\n".join(lines)


def _is_in_secret(value: Any, path: Steps) -> bool:
    """A Secret may also lie inside another object, as among a chart's values."""
    for step in path:
        if dig(value, "kind") == "Secret" and step not in _PUBLIC:
            return True
        value = fields.entry(value, step) if isinstance(value, list) else dig(value, step)
    return False


def _is_secret(path: Steps) -> bool:
    """In a chart's values, a secret's name covers all below it, but for the fields that only point at a Secret."""
    if path[-2:] == ("tls", "key"):
        return True
    if path[-1] in _POINTERS:
        return False
    names = path[3:] if path[0] == "charts" else path[-2:] if path[-1] == "value" else path[-1:]
    return any(map(_is_secret_name, names))


def _is_secret_name(name: str) -> bool:
    letters = re.sub(r"[^a-z0-9]", "", name.lower())
    return bool(_SECRET_NAME.search(letters)) and not _POINTS_AT_SECRET.search(letters)


def _secret_values(manifest: Manifest) -> Iterable[str]:
    if objects.group_kind(manifest) != ("", "Secret"):
        return
    for part in ("data", "stringData"):
        values = dig(manifest, part)
        for value in map(str, values.values()) if isinstance(values, dict) else ():
            yield value.strip()
            if part == "data":
                with suppress(ValueError):
                    yield base64.b64decode(value).decode().strip()
