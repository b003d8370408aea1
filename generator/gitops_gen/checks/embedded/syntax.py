"""Reads text in a format, and says where it is broken."""

import json
import tomllib

from gitops_gen.errors import InputError
from gitops_gen.kube import yaml


def parse(text: str, language: str) -> object:
    """`language` is JSON, YAML or TOML. ValueError gives the line within the text, and the cause."""
    try:
        if language == "JSON":
            return json.loads(text, parse_constant=_refuse)
        return tomllib.loads(text) if language == "TOML" else yaml.load(text.encode(errors="replace"))
    except json.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON at its line {error.lineno}: {error.msg}. Correct it.") from None
    except InputError as error:
        (_, line), message = error.problems[0]
        raise ValueError(f"is broken at its line {line}: {message}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not valid {language}: {error}. Correct it.") from None


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is no number")
