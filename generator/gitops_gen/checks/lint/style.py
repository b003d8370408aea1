"""yamllint, with the repository's own configuration."""

from collections.abc import Iterator
from contextlib import chdir
from typing import TYPE_CHECKING

from gitops_gen.build import cache
from gitops_gen.build.checkout import Checkout, refusal
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import InputError, Origin
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import dig
from gitops_gen.model.findings import Finding

if TYPE_CHECKING:  # yamllint is slow to import, and only `lint` needs it
    from yamllint.config import YamlLintConfig

STYLE = Rule(
    "yamllint",
    "error",
    "Of a repeated key only one counts, and uneven indentation hides which map a key belongs to.",
    "Correct the line, or change the rule in the repository's `.yamllint`.",
    "lint",
)

_CONFIG_FILES = (".yamllint", ".yamllint.yaml", ".yamllint.yml")
_OFF = ("line-length", "document-start", "new-lines", "comments", "comments-indentation")
_TASTE = (
    "braces",
    "brackets",
    "colons",
    "commas",
    "empty-lines",
    "hyphens",
    "new-line-at-end-of-file",
    "trailing-spaces",
)
_DEFAULT = {
    "extends": "default",
    "rules": dict.fromkeys(_OFF, "disable")
    | {name: {"level": "warning"} for name in _TASTE}
    | {"indentation": {"level": "warning", "indent-sequences": "whatever"}, "truthy": {"check-keys": False}},
}


@check(STYLE)
def style(scope: Scope) -> Iterator[Finding]:
    checkout = scope.checkout
    if not checkout:
        return
    from yamllint import APP_VERSION

    config, builds = _config(checkout), cache.Builds(cache.folder(checkout.root))
    for file in scope.files:
        if config.is_yaml_file(file) and not config.is_file_ignored(file):
            rules = {
                rule.ID: {key: repr(value) for key, value in config.rules[rule.ID].items() if key != "ignore"}
                for rule in config.enabled_rules(file)
            }
            key = builds.key(["yamllint", APP_VERSION, rules], [(file, checkout.read(file))])
            problems = builds.get(key)
            if problems is None:
                problems = _problems(checkout, file, config)
                builds.put(key, problems)
            yield from (Finding(STYLE.id, level, message, Origin(file, line)) for line, level, message in problems)


def _problems(checkout: Checkout, file: str, config: "YamlLintConfig") -> list[tuple[int, str, str]]:
    from yamllint import linter

    try:
        checkout.documents(file)
        found = list(linter.run(checkout.read(file), config, file))
    except InputError as error:
        return [(origin.line, "error", message) for origin, message in error.problems]
    return [(each.line, each.level, f"{each.desc} ({each.rule or 'syntax'}).") for each in found]


def _config(checkout: Checkout) -> "YamlLintConfig":
    from yamllint.config import YamlLintConfig, YamlLintConfigError

    if not (file := next(filter(checkout.is_file, _CONFIG_FILES), None)):
        return YamlLintConfig(yaml.dump(_DEFAULT))
    _refuse_outside_files(checkout, file, 0)
    try:
        with chdir(checkout.root):
            return YamlLintConfig(file=file)
    except (YamlLintConfigError, OSError, TypeError, ValueError, AttributeError) as error:
        raise refusal(Origin(file), f"yamllint refuses this file: {error}. Correct it.") from None


def _refuse_outside_files(checkout: Checkout, file: str, depth: int) -> None:
    for written, origin in checkout.documents(file):
        rules = dig(written, "rules")
        for section in (written, *(rules.values() if isinstance(rules, dict) else ())):
            named = dig(section, "ignore-from-file", default=[])
            for path in named if isinstance(named, list) else [named]:
                checkout.resolve(".", str(path), origin)
        if (parent := dig(written, "extends", default="default")) not in ("default", "relaxed"):
            if depth > 10:
                raise refusal(origin, "this file extends itself. Remove `extends`.")
            _refuse_outside_files(checkout, checkout.resolve(".", str(parent), origin), depth + 1)
