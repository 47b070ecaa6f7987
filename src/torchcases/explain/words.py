"""A message as weighted words, so that sizes, names and punctuation do not decide a match."""

import re
from functools import cache
from typing import NamedTuple

from torchcases.explain.patterns import TABLES, K, pattern

_DTYPES: dict[str, str] = TABLES["dtypes"]
_SPELLINGS: dict[str, str] = TABLES["spellings"]
_SYNONYMS: dict[str, str] = TABLES["synonyms"]
_GLUE = frozenset(TABLES["lists"]["glue"])
_COMMON = frozenset(TABLES["lists"]["common"])
_TOKEN = pattern("token")
_PART = pattern("part")
_SUFFIX = pattern("suffix")
_NODE = pattern("node")
_TEMPLATE = pattern("template")


class Word(NamedTuple):
    key: str  # equal keys match
    weight: float
    value: str  # which number or dtype it was
    opens: int  # the CLAUSE or SENTENCE that it starts, else 0
    line: int


def words(text: str) -> list[Word]:
    template = _TEMPLATE.search(text)
    found: list[Word] = []
    opens, line = K.SENTENCE, 0
    for token in _TOKEN.finditer(text):
        dtype, name, stop = token.groups()
        if stop:
            opens = max(opens, K.SENTENCE if token[0] in ".!?" else K.CLAUSE)
            line += token[0] == "\n"
            continue
        if dtype:
            found.append(Word(K.DTYPE, 0.8, _DTYPES[dtype.lower()], opens, line))
        elif not name:
            if not found or found[-1].key != K.NUMBER:  # a whole shape counts as one number
                found.append(Word(K.NUMBER, 0.0, token[0].strip(".[("), opens, line))
        else:
            parts = split_name(_SPELLINGS.get(token[0].lower(), token[0]))
            share = _share(token, template) / max(len(parts), 1) ** 0.5
            for place, part in enumerate(parts):
                found.append(Word(part, weigh(part) * share, "", 0 if place else opens, line))
        opens = 0
    return found


def split_name(text: str) -> list[str]:
    """`MaxPool2d` and `max_pool2d` alike give max, pool, d."""
    return [_stem(part) for part in _PART.findall(text)]


def is_dtype(word: str) -> bool:
    return word in _DTYPES


@cache
def _stem(word: str) -> str:
    word = _SUFFIX.sub("", word.lower())
    return _SYNONYMS.get(word, word)


@cache
def weigh(word: str) -> float:
    return 0.25 if word in _GLUE else 0.6 if word in _COMMON else 1.0


def _share(token: re.Match[str], template: re.Match[str] | None) -> float:
    """How much a name tells. Those that the user chose, and those of kernels, vary freely."""
    if template and "\n" not in token.string[token.start() : template.start()]:
        if template.start() <= token.start() < template.end():
            return 0.2
        return 2.0 if token.start() < template.start() or template[1] else 0.8
    before = token.string[max(token.start() - 8, 0) : token.start()]
    named = before.endswith((*K.QUOTES, "call to ")) or token[0][0] == "_" or "." in token[0]
    return 0.3 if named or _NODE.search(token[0]) else 1.0
