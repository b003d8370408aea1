"""The notation of `kinds/`, whose tables say what the server demands of each of its types.

A rule is one of:

- a test: a function from a value to its faults;
- a tuple of rules, all of which apply;
- a dict from fields to rules. Several fields share a key with spaces between them; `a.b` goes down a level, and `*`
  stands for each item of a list or map. A field that is absent or "" passes, unless REQUIRED or EVEN_EMPTY is among
  its rules. So `{"a.b": REQUIRED}` also demands `a`, and `{"a": {"b": REQUIRED}}` does not;
- `when`, `unless` or `Versions` around a rule.

Rules run only on objects of the right shape, without nulls and with the server's defaults.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from gitops_gen.errors import suggest
from gitops_gen.kube.objects import FieldPath, dig


class Fault(NamedTuple):
    path: FieldPath
    problem: str
    """Continues a sentence that starts with the field's name."""
    remedy: str = ""
    is_missing: bool = False


class Presence(Enum):
    REQUIRED = 1
    EVEN_EMPTY = 2
    """For the fields of which the server tells "" from absent."""


REQUIRED, EVEN_EMPTY = Presence
MISSING = Fault((), "is required", "Set it.", is_missing=True)
Faults = Iterator[Fault]
Test = Callable[[Any], Iterable[Fault]]
Rule = Any


@dataclass(frozen=True)
class _When:
    holds: Callable[[Any], bool]
    wording: str
    rule: Rule


@dataclass(frozen=True)
class Versions:
    """A rule of some minor versions of Kubernetes only."""

    rule: Rule
    since: int = 0
    before: int = 1000


def when(condition: str, *rule: Rule) -> _When:
    """The condition is a field, which must be set, or a field and the values that it may have: `type=A,B`."""
    field, _, listed = condition.partition("=")
    path, values = field.split("."), listed.split(",")
    if listed:
        return _When(
            lambda data: _word(dig(data, *path, default="")) in values, f"when {field} is {' or '.join(values)}", rule
        )
    return _When(lambda data: _is_set(dig(data, *path)), f"when {field} is set", rule)


def unless(condition: str, *rule: Rule) -> _When:
    opposite = when(condition)
    return _When(lambda data: not opposite.holds(data), opposite.wording.replace("when", "unless", 1), rule)


def _word(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_set(value: Any) -> bool:
    return value is not None and value is not False and value != ""


def types(package: str, **rules: Rule) -> dict[str, Rule]:
    """Rules by the names that the schema gives to the types of a package such as `core.v1`."""
    return {f"{package}.{name}": rule for name, rule in rules.items()}


def compile_rule(rule: Rule, minor: int) -> Test:
    if isinstance(rule, tuple):
        tests = [compile_rule(each, minor) for each in rule if each and not isinstance(each, Presence)]
        return tests[0] if len(tests) == 1 else lambda data: [fault for test in tests for fault in test(data)]
    if isinstance(rule, dict):
        return _fields([(field.split("."), own) for fields, own in rule.items() for field in fields.split()], minor)
    if isinstance(rule, Versions):
        return compile_rule(rule.rule if rule.since <= minor < rule.before else (), minor)
    if isinstance(rule, _When):
        test = compile_rule(rule.rule, minor)
        return lambda data: (
            [each._replace(problem=f"{each.problem} {rule.wording}") for each in test(data)] if rule.holds(data) else ()
        )
    return rule  # type: ignore[no-any-return]


def _fields(fields: list[tuple[list[str], Rule]], minor: int) -> Test:
    steps = []
    for (step, *rest), rule in fields:
        rules = rule if isinstance(rule, tuple) else (rule,)
        test = _fields([(rest, rule)], minor) if rest else compile_rule(rules, minor)
        steps.append((step, test, bool(rest), REQUIRED in rules, EVEN_EMPTY in rules or step == "*"))

    def judge(data: Any) -> list[Fault]:
        faults = []
        for step, test, goes_on, required, even_empty in steps:
            if step == "*":
                pairs: Iterable[Any] = data.items() if isinstance(data, dict) else enumerate(data)
            elif required or step in data:
                pairs = ((step, data.get(step)),)
            else:
                continue
            for key, value in pairs:
                if goes_on:
                    found = test(value or {})
                elif value is None or value == "":
                    found = (MISSING,) if required else test(value) if even_empty and value == "" else ()
                else:
                    found = test(value)
                if found:
                    faults += under((key,), found)
        return faults

    return judge


def under(path: FieldPath, faults: Iterable[Fault]) -> list[Fault]:
    return [fault._replace(path=(*path, *fault.path)) for fault in faults]


def must(holds: Callable[[Any], object], demand: str, remedy: str = "") -> Test:
    """Never quotes the value, which may be a secret."""
    return lambda value: () if holds(value) else (Fault((), f"must {demand}", remedy),)


def form(holds: Callable[[Any], object], what: str, remedy: str = "") -> Test:
    """For text and numbers, most of which recur in object after object."""

    @lru_cache(maxsize=1024, typed=True)
    def test(value: Any) -> tuple[Fault, ...]:
        return () if holds(value) else (Fault((), f"is {quoted(value)}, which is not {what}", remedy),)

    return test


def quoted(value: Any) -> str:
    if not isinstance(value, str):
        return _word(value)
    return f'"{value[:80].encode("unicode_escape").decode()}{"..." if value[80:] else ""}"'


def one_of(words: str) -> Test:
    allowed = words.split()
    return lambda value: () if value in allowed else (not_allowed(value, allowed),)


def not_allowed(value: Any, allowed: Iterable[Any]) -> Fault:
    return Fault((), f"cannot be {quoted(value)}", suggest(_word(value), map(_word, allowed)))


def between(low: int, high: int) -> Test:
    return form(lambda number: low <= number <= high, f"between {low} and {high}")


def at_least(low: int) -> Test:
    return form(lambda number: number >= low, f"{low} or more")


def longest(most: int) -> Test:
    def test(value: Any) -> Faults:
        if len(value) > most:
            unit = "characters" if isinstance(value, str) else "entries"
            yield Fault((), f"has {len(value)} {unit}, more than the {most} allowed", "Shorten it.")

    return test


def forbidden(value: Any) -> Faults:
    if _is_set(value):
        yield from absent(value)


def absent(_: Any) -> Faults:
    """Stricter than `forbidden`: not even false."""
    yield Fault((), "is not allowed", "Remove it.")


def keys(test: Test) -> Test:
    return lambda data: [
        Fault((key,), f"has a name that {fault.problem}", fault.remedy) for key in data for fault in test(key)
    ]


def unique(*fields: str) -> Test:
    """No two items agree in all these fields, or at all if none is given. Those that lack the first are passed over."""

    def test(items: list[Any]) -> Faults:
        seen = []
        for index, item in enumerate(items):
            key = [item.get(field) for field in fields] or [item]
            if _is_set(key[0]) and key in seen:
                yield Fault((index, *fields[:1]), f"repeats {quoted(key[0])}", "Change or remove one of them.")
            seen.append(key)

    return test


def choice(fields: str, *, least: int = 1, most: int = 1) -> Test:
    """How many of these fields may be set: by default, exactly one."""
    names = fields.split()

    def test(data: dict[str, Any]) -> Faults:
        given = [name for name in names if data.get(name, "") != ""]
        if len(given) > most:
            yield Fault((given[-1],), f"cannot be set together with {given[0]}", "Keep one of them.")
        elif len(given) < least:
            yield Fault((), f"needs one of {', '.join(names)}", "Set one.")

    return test
