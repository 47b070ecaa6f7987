"""Patterns that tie a case to a message, which are kept as data in rules.toml."""

from dataclasses import dataclass
from functools import cache

from torchcases.explain.passages import Passage
from torchcases.explain.patterns import read_data, regex


@dataclass(frozen=True)
class MatchRule:
    needs: str = ""
    unless: str = ""
    always: str = ""

    def rules_out(self, passage: Passage) -> bool:
        if self.unless and regex(self.unless).search(passage.text):
            return True
        return not any(regex(self.needs).search(text) for text in (passage.text, *passage.before))

    def settles(self, passage: Passage) -> bool:
        return bool(self.always and regex(self.always).search(passage.text.partition("\n")[0]))


@cache
def all_rules() -> dict[str, MatchRule]:
    """By the name of the case."""
    return {name: MatchRule(**keys) for name, keys in read_data("rules.toml").items()}
