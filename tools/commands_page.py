"""The reference of the commands: `python tools/commands_page.py > docs/commands.md`."""

import argparse
import inspect
from collections.abc import Iterator

from torchcases.cli import COMMANDS, parser_of

HEAD = """\
# Commands

<!-- Generated from the parser: python tools/commands_page.py > docs/commands.md -->

`torchcases COMMAND --help` says the same. [verdicts.md](verdicts.md#exit-codes) has the exit codes.

| Command | Use it to |
|---|---|"""


def spelling(action: argparse.Action) -> str:
    value = str(action.metavar or action.dest.upper())
    if action.choices and not action.metavar:
        value = "{" + ",".join(map(str, action.choices)) + "}"
    if action.nargs in ("*", "+"):
        value += "..."
    if action.nargs in ("*", "?"):
        value = f"[{value}]"
    flags = ", ".join(action.option_strings)
    return flags if action.nargs == 0 else f"{flags} {value}".strip()


def section(name: str) -> Iterator[str]:
    parser = parser_of(name)
    yield from ("", f"## {name}", "", inspect.cleandoc(parser.description or ""), "")
    yield from ("| Argument | Meaning |", "|---|---|")
    for action in parser._actions:  # noqa: SLF001  (argparse has no public list)
        if action.dest != "help" and action.help != argparse.SUPPRESS:
            meaning = (action.help or "") % vars(action)
            if action.required and action.option_strings:
                meaning += " (required)"
            cells = (f"`{spelling(action)}`", meaning)
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
    if parser.epilog:
        yield from ("", parser.epilog)


if __name__ == "__main__":
    print(HEAD)
    for name, use in COMMANDS.items():
        print(f"| [`{name}`](#{name}) | {use} |")
    for name in COMMANDS:
        print(*section(name), sep="\n")
