"""Advice for errors that no script can raise, which is kept as data in hints.toml."""

from dataclasses import dataclass
from functools import cache

from torchcases.explain.patterns import read_data, regex
from torchcases.explain.reading import ErrorText
from torchcases.util.text import squeeze


@dataclass(frozen=True)
class Hint:
    id: str
    title: str
    text: str
    sources: tuple[str, ...]
    pattern: str
    example: str
    wraps: bool  # its error is only the report of another


@cache
def all_hints() -> tuple[Hint, ...]:
    return tuple(
        Hint(
            id=each["id"],
            title=each["title"],
            text=squeeze(each["text"]),
            sources=tuple(each["sources"]),
            pattern="|".join(each["patterns"]),
            example=each["example"],
            wraps=each.get("wraps", False),
        )
        for each in read_data("hints.toml")["hint"]
    )


def hints_for(error: ErrorText) -> list[Hint]:
    """In the order of the file, which puts a cause before a launcher's report of it."""
    return [hint for hint in all_hints() if regex(hint.pattern).search(error.message)]
