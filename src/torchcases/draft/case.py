"""The first draft of a case's files."""

import ast
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import tomlkit

from torchcases.draft.choice import IMPORTS, STANDARD, ChosenCode, choose, names, undefined
from torchcases.draft.paste import Paste, Snippet, parse
from torchcases.draft.triggers import draft_triggers
from torchcases.explain.match import Matcher
from torchcases.model.case import FORMAT, KINDS, TRIGGERS_FILE, Case
from torchcases.model.judge import contains
from torchcases.util.text import shorten

_DEVICE = 'device = sys.argv[1] if len(sys.argv) > 1 else "cpu"'
_GPU = r"""["']cuda(?::0)?["']"""
_ASSERTION = re.compile(r"^assert ", re.M)
_CHECK = "# TODO: assert the correct result, against a closed form, numpy or float64."


@dataclass
class Draft:
    files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def draft_case(paste: Paste, sources: Sequence[str], kind: str | None) -> Draft:
    choice = choose(paste)
    script = _script(_joined(choice.repro), paste.statement)
    leftovers = ""
    for snippet in choice.others:
        heading = f"Other code, from {_place(snippet)}. Use it or delete it."
        if snippet.damage:
            heading = _unrepaired(snippet)
        leftovers += f"\n# TODO: {heading}\n{_commented(snippet.text)}\n"
    files = {
        "repro.py": script + leftovers,
        "fixed.py": _fixed(script, choice.remedy),
        "case.toml": _case_toml(paste, sources, kind),
    }
    if kind != "user-error" and (triggers := draft_triggers(script)):
        files[TRIGGERS_FILE] = triggers
    return Draft(files, list(_notes(paste, choice)) if paste.text else [])


def similar_cases(paste: Paste, sources: Sequence[str], cases: Sequence[Case]) -> list[str]:
    """A line for each case that has the same source or the same error."""
    wanted = {source_key(source) for source in (*sources, *paste.urls)}
    # The matcher knows an error whose shapes or dtypes differ from those of the case.
    explaining = [match.case.name for match in Matcher(cases).find(paste.error)[:1]]
    found = []
    for case in cases:
        titles = [source.partition(": ")[2] for source in case.sources if "://" not in source]
        messages = [e.message for entries in case.timelines.values() for e in entries if e.message]
        if wanted & set(map(source_key, case.sources)) or any(
            len(title) > 20 and contains(paste.title, title) for title in titles
        ):
            found.append(f"{case.name} has the same source")
        elif case.name in explaining or any(contains(paste.error, each) for each in messages):
            found.append(f"{case.name} has the same error")
    return found


def source_key(source: str) -> str:
    """The same for every link to one thread, whichever post or comment it points at."""
    address = source.partition("#")[0].partition("?")[0].rstrip("/").lower().partition("://")[2]
    if address.startswith("discuss.pytorch.org/t/"):
        return "/".join(address.split("/")[:4])
    return address or source


def _notes(paste: Paste, choice: ChosenCode) -> Iterator[str]:
    """What the post lacks, and what is left to do about its code."""
    code = _joined(choice.repro)
    damaged = [snippet for snippet in choice.others if snippet.damage]
    if not code:
        what = "code that can run as it is" if damaged else "code that shows the problem"
        yield f"The post lacks {what}, so repro.py is yours to write."
        if paste.statement:
            yield f"Its traceback points at `{shorten(paste.statement, 100)}`."
    elif missing := undefined(choice.repro):
        listed = shorten(", ".join(sorted(missing)), 200)
        yield f"The post lacks part of its code. It uses names that it never defines: {listed}."
    for snippet in damaged:
        yield f"{_unrepaired(snippet)} It is at the end of repro.py, as comments."
    if not paste.error and not _ASSERTION.search(code):
        yield "The post lacks an error message. If a result is wrong, assert the right one."
    if choice.remedy:
        yield f"fixed.py has the code that {_place(choice.remedy)} offers as a fix. Check it."
    else:
        yield "Found no fix in the post's code, so fixed.py is yours to write."
    if packages := _other_packages(code):
        yield f"The code imports {', '.join(packages)}. A case may use only torch and numpy."
    if code and "device" not in names(_on_the_device(code))[1]:
        yield 'Put the tensors on `device`, or set devices = ["cpu"] in case.toml.'
    if code:
        yield "The code is the report's own. Cut it down and put it in your own words."


def _joined(snippets: Sequence[Snippet]) -> str:
    return "\n\n".join(snippet.text for snippet in snippets)


def _place(snippet: Snippet) -> str:
    return f"line {snippet.start + 1} of the report"


def _unrepaired(snippet: Snippet) -> str:
    return f"The code at {_place(snippet)} was not repaired: {snippet.damage}. Mend it by hand."


def _other_packages(code: str) -> list[str]:
    found = set(re.findall(r"^\s*(?:import|from) (\w+)", code, re.M))
    return sorted(found - sys.stdlib_module_names - {"torch", "numpy"})


def _fixed(script: str, remedy: Snippet | None) -> str:
    heading = "# TODO: make this repro.py with the fix, and no other change."
    if remedy is None:
        return f"{heading}\n{script}"
    if len(remedy.lines) > 1 and not undefined([remedy]):
        return f"{heading} This is the post's.\n{_script(remedy.text)}"
    return f"{heading} The post suggests:\n{_commented(remedy.text)}\n\n{script}"


def _on_the_device(code: str) -> str:
    """With the case's `device` in place of the post's own, so that a GPU's code runs anywhere."""
    if "sys.argv" in code:
        return code
    lines = code.split("\n")
    for node in reversed((parse(code) or ast.Module([], [])).body):
        if isinstance(node, ast.Assign) and lines[node.lineno - 1].startswith(
            ("device =", "device=")
        ):
            del lines[node.lineno - 1 : node.end_lineno]
    code = re.sub(r"\.cuda\(0?\)", ".to(device)", "\n".join(lines))
    return re.sub(rf"(\.to\(|\bdevice ?= ?)(?:{_GPU}|torch\.device\({_GPU}\))", r"\1device", code)


def _script(code: str, statement: str = "") -> str:
    code = _on_the_device(code)
    bound, read = names(code)
    lines = code.split("\n")
    # The device goes below the code's own opening imports: a fork needs torch imported first.
    opening = 0
    for node in (parse(code) or ast.Module([], [])).body:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            break
        opening = node.end_lineno or opening
    has_device = "device" in bound and "sys.argv" in code
    missing = (read | {"torch"} | (set() if has_device else {"sys"})) - bound
    standard = [line for name, line in STANDARD.items() if name in missing]
    imports = [line for name, line in IMPORTS.items() if name in missing - STANDARD.keys()]
    future = [line for line in lines[:opening] if line.startswith("from __future__")]
    own = [line for line in lines[:opening] if line not in future]
    body = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines[opening:]).strip("\n"))
    if not body:
        body = "# TODO: the fewest lines that show the problem."
        body += f" The report's traceback points at:\n# {statement}" if statement else ""
    check = [] if _ASSERTION.search(body) else [_CHECK]
    parts = [future, standard, own + imports, [] if has_device else [_DEVICE], [body], check]
    return "\n\n".join("\n".join(part).strip("\n") for part in parts if part) + "\n"


def _case_toml(paste: Paste, sources: Sequence[str], kind: str | None) -> str:
    def quoted(text: str) -> str:
        return tomlkit.string(text).as_string()

    title = paste.title or paste.error
    unknown = paste.urls[:1] or ["TODO: the report's URL, or its forum and title"]
    cited = f"[{', '.join(map(quoted, sources or unknown))}]"
    if paste.urls and not sources:
        cited += "  # TODO: the post links to this. Is it the report?"
    error = textwrap.fill(
        f"The report quotes: {shorten(paste.error, 600)}", 96, break_long_words=False
    )
    lines = [
        f"format = {FORMAT}",
        f"title = {quoted(shorten(title, 200))}  # TODO: state the symptom, in your words"
        if title
        else 'title = "TODO: the symptom, in one line"',
        f'kind = "{kind}"' if kind else f'kind = "user-error"  # TODO: {", ".join(KINDS)}?',
        f"sources = {cited}",
        "tags = []",
        'explanation = """\nTODO: why it happens and why the fix is right, in a few lines.\n"""',
        *([_commented(error)] if paste.error else []),
    ]
    return "\n".join(lines) + "\n"


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
