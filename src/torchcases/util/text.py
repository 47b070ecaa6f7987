"""Keeping text from scripts and threads inert wherever it is shown."""

import json
import re
import sys

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Controls, lone surrogates, and the marks that reorder what a reader sees.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# CI runners act on a line that starts with `::`, and on `##[`, `##vso[` or the like anywhere.
_LINE_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)", re.M)
_INLINE_COMMAND = re.compile(r"##(?=(?:vso|teamcity)?\[)")
URL_CREDENTIALS = r"(?<=://)[^/\s]+(?=@)"


def printable(text: str) -> str:
    """`text` without colour codes or commands to a CI runner, and with controls spelt out."""
    text = _COLOUR.sub("", text).replace("\r\n", "\n")
    text = _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
    return _INLINE_COMMAND.sub("## ", _LINE_COMMAND.sub(r"\1 ", text))


def squeeze(text: str) -> str:
    """`text` on one line, so that wrapping never decides whether a fragment matches."""
    return " ".join(text.split())


def shorten(text: str, width: int) -> str:
    text = squeeze(text)
    return text if len(text) <= width else text[: width - 3] + "..."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def markdown_text(text: str) -> str:
    """One line of literal Markdown, safe in a table cell. It links and mentions nothing."""
    escaped = re.sub(r"([\\`*_{}\[\]<>|~&$!#])", r"\\\1", squeeze(printable(text)))
    return re.sub(r"([@#])(?=\w)", "\\1\u200b", escaped)


def markdown_code(text: str) -> str:
    """An inline code span, safe in a table cell."""
    text = squeeze(printable(text)).replace("|", "\\|")
    ticks = _longer_than_any_run(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def markdown_block(text: str, language: str = "") -> str:
    """A fenced block that nothing in `text` can close."""
    text = printable(text).rstrip("\n")
    fence = _longer_than_any_run(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _longer_than_any_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def inert_json(data: object) -> str:
    """A runner reads `##[` anywhere as a command, so `##` is spelt with an escape."""
    return json.dumps(data, indent=1).replace("##", "#\\u0023")


def complain(error: Exception) -> None:
    print(f"torchcases: {printable(str(error))}", file=sys.stderr)


def without_credentials(text: str) -> str:
    """`text` without the user and password of any URL in it, since results get published."""
    return re.sub(f"{URL_CREDENTIALS}@", "", text)


def markdown_link(source: str) -> str:
    """A plain web address as a link, and anything else as text."""
    plain = (
        source.startswith("https://") and not set(source) & set("<>| \t\n`") and source.isascii()
    )
    return f"<{source}>" if plain and source.isprintable() else markdown_text(source)
