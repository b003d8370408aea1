"""One policy's expressions, and what they say of one request."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from gitops_gen.kube.cel import expressions
from gitops_gen.kube.cel.expressions import Failed, Unsupported
from gitops_gen.kube.objects import Manifest, dig


class Denial(NamedTuple):
    validation: int
    """Its index, or -1 for a match condition that failed."""
    message: str


@dataclass(eq=False)
class Policy:
    name: str
    spec: Manifest

    def __post_init__(self) -> None:
        self._with_variables = cache(self._bind_variables)

    def denials(self, data: Manifest) -> Iterator[Denial | Unsupported]:
        try:
            if not self._applies(data):
                return
        except Failed as error:
            yield from self._failure(-1, error, data)
            return
        except Unsupported as error:
            yield error
            return
        # Nearly every object passes, and one evaluation computes the shared variables once.
        with suppress(Failed, Unsupported):
            if _evaluate(self._all_validations, data) is True:
                return
        for index, validation in enumerate(self.spec.get("validations", ())):
            try:
                if not self.holds(index, data):
                    yield Denial(index, self._message(validation, data))
            except Failed as error:
                yield from self._failure(index, error, data)
            except Unsupported as error:
                yield error

    def holds(self, index: int, data: Manifest) -> bool:
        return _evaluate(self.source(index), data) is True

    def source(self, index: int) -> str:
        return self._with_variables(self.spec["validations"][index]["expression"])

    @cached_property
    def _all_validations(self) -> str:
        parts = [f"({each['expression']}\n)" for each in self.spec.get("validations", ())]
        return self._with_variables(" && ".join(parts) or "true")

    def _applies(self, data: Manifest) -> bool:
        """One false condition outweighs the errors of others. The server shows conditions no namespace."""
        errors: list[Exception] = []
        for condition in self.spec.get("matchConditions", ()):
            try:
                if _evaluate(self._with_variables(condition["expression"]), data | {"namespaceObject": None}) is False:
                    return False
            except (Failed, Unsupported) as error:
                errors.append(error)
        if errors:
            raise max(errors, key=lambda error: isinstance(error, Unsupported))
        return True

    def _failure(self, index: int, error: Failed, data: Manifest) -> Iterator[Denial]:
        if self.spec.get("failurePolicy") != "Ignore":
            cause = "" if _holds_secrets(data) else f" ({error})"
            yield Denial(index, f"an expression fails on this object{cause}, which counts as a refusal")

    def _message(self, validation: Manifest, data: Manifest) -> str:
        with suppress(Failed, Unsupported):
            if (expression := validation.get("messageExpression")) and not _holds_secrets(data):
                text = _evaluate(self._with_variables(expression), data)
                if isinstance(text, str) and text.strip() and "\n" not in text:
                    return text.strip()
        return str(
            validation.get("message") or f"failed expression: {' '.join(validation['expression'].split())}"
        ).strip()

    def _bind_variables(self, expression: str) -> str:
        """Binds only those that are used, so one that we cannot compile spoils no other expression."""
        for variable in reversed(self.spec.get("variables", ())):
            if variable["name"] in expressions.variables_in(expression):
                expression = expressions.bind(f"variables_{variable['name']}", variable["expression"], expression)
        return expressions.VARIABLE.sub(lambda match: f"variables_{match[1]}" if match[1] else match[0], expression)


def _evaluate(expression: str, data: Manifest) -> object:
    if "userInfo" in expression:
        raise Unsupported("it depends on who sends the request")
    if "namespaceObject" in expression and data["request"]["namespace"] and data["namespaceObject"] is None:
        raise Unsupported("it reads the object's namespace, which is not known")
    return expressions.evaluate(expression, data)


def _holds_secrets(data: Manifest) -> bool:
    return "Secret" in (dig(data, "object", "kind"), dig(data, "params", "kind"))
