"""Finding the code, the error and the title in a saved thread. Nothing here runs any of it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from torchcases.draft import prose
from torchcases.draft.personal import HOME, anonymous_code
from torchcases.draft.prose import LONGEST_LINE, STRAIGHT
from torchcases.draft.tracebacks import FRAME, failing_statement, listings, quoted_lines
from torchcases.explain.reading import version_in
from torchcases.util.text import printable

_PROMPT = re.compile(r"\s*(?:>>>|In ?\[[\d ]*\]:)(?: |$)")
_CONTINUATION = re.compile(r"\s*\.\.\.:?(?: |$)")
_FENCE = re.compile(r"\s*(?:```+|~~~+) *([\w+-]*)")
_MAGIC = re.compile(r"[!%]%?[a-z]")  # a notebook's commands, such as `!pip install`
_VARIABLE = re.compile(r"[A-Z][A-Z_\d]+=[A-Za-z]\w*$")  # of the environment, as `env` prints it
# Values as Python prints them, and prose such as `Thanks (again)`.
_PRINTED = re.compile(r"(tensor|array|torch\.Size|Namespace|device)\(|[A-Z][a-z]+\([A-Za-z]+\)$")
_CLAUSE = re.compile(r"(else|elif|except|finally)\b|[)\]}]")
# As ComfyUI reports an error.
_FIELDS = re.compile(r"^[-* ]*Exception Type\W+(\S+)\n\W*Exception Message[:* ]+", re.M)
_LABEL = re.compile(r"#+ *(after|fix(ed)?|solution|work-?around|correct)( code)?\W*$", re.I)
_LONGEST_STATEMENT = 40  # lines of unindented brackets or strings that we look ahead for


@dataclass
class Snippet:
    start: int  # its first line in the paste, from 0
    lines: list[str] = field(default_factory=list)
    damage: str = ""
    is_excerpt: bool = False  # the numbered lines of a traceback
    role: str = ""  # see prose.role

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")


@dataclass(frozen=True)
class Paste:
    text: str
    title: str
    error: str
    error_line: int
    snippets: list[Snippet]
    urls: list[str]
    statement: str = ""  # the one that failed, by the traceback
    version: str = ""  # of torch
    reply_line: int = 0  # where the first post ends


def has_home(text: str) -> bool:
    return bool(HOME.search(text))


def parse(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def read_paste(text: str) -> Paste:
    text = HOME.sub("~", printable(text.replace("\xa0", " ").replace("\u200b", "")))
    lines = _FIELDS.sub(r"\n\1: ", text).expandtabs(4).split("\n")
    lines = [re.sub(r"^(?:> )+", "", line).rstrip() for line in lines]
    is_script = _is_a_script(text) and not any(map(_LABEL.match, lines))
    snippets = [Snippet(0, text.split("\n"))] if is_script else _snippets_of_a_post(lines)
    # What the interpreter printed is a blank line between a session's statements, and is no code.
    code = {s.start + n for s in snippets for n, line in enumerate(s.lines) if line}
    error_line, error = prose.find_error(lines, code)
    for snippet in snippets:
        snippet.lines = _tidy(snippet.text).split("\n")
    statement = failing_statement(lines)
    urls = re.findall(
        r"https://(?:discuss\.pytorch\.org/t/[\w%-]+/\d+|github\.com/[\w.-]+/[\w.-]+/issues/\d+"
        r"|stackoverflow\.com/questions/\d+)",
        text,
    )
    return Paste(
        text=text,
        title=prose.find_title(lines, code),
        error=error,
        error_line=error_line,
        snippets=[snippet for snippet in snippets if snippet.text],
        urls=list(dict.fromkeys(urls)),
        statement=_tidy(statement) if "(" in statement or parse(statement) else "",
        version=version_in(text),
        reply_line=prose.first_reply(lines),
    )


def _is_a_script(text: str) -> bool:
    """Whether all of it is code. A short post can parse by chance, output and all."""
    tree = parse(text)
    if tree is None or not any(map(_is_substantial, tree.body)):
        return False
    statements = (ast.unparse(node) for node in tree.body if isinstance(node, ast.Expr))
    return not any(map(_PRINTED.match, statements)) and not any(
        map(_VARIABLE.match, text.split("\n"))
    )


def _tidy(code: str) -> str:
    return re.sub(r"\n{4,}", "\n\n\n", anonymous_code(code, parse(code)))


def _snippets_of_a_post(lines: list[str]) -> list[Snippet]:
    numbered: dict[int, str | None] = {}
    excerpts: set[int] = set()
    for listing in listings(lines):
        numbered |= dict.fromkeys(listing.code) if listing.is_library else listing.code
        if listing.arrow is not None:
            excerpts.update(listing.code)
    snippets = _snippets(_code_candidates(lines, numbered | dict.fromkeys(_other_languages(lines))))
    end = 0
    for snippet in snippets:
        snippet.is_excerpt = snippet.start in excerpts
        above = [line for line in lines[end : snippet.start] if line and not _FENCE.match(line)]
        snippet.role = "" if snippet.is_excerpt else prose.role(above[-3:])
        end = snippet.start + len(snippet.lines)
        tree = parse(snippet.text)
        if tree and any(isinstance(node, ast.Return) for node in tree.body):
            snippet.damage = "it is cut from a function"
    return snippets


def _other_languages(lines: list[str]) -> Iterator[int]:
    """The lines of blocks that are marked as a shell's, C++ or the like, and do not call torch."""
    fences = [(n, found[1]) for n, line in enumerate(lines) if (found := _FENCE.match(line))]
    for (start, language), (end, _) in pairwise(fences):
        if language and not re.match(r"i?py", language, re.I):
            block = "\n".join(lines[start:end])
            if not re.search(r"^import torch|^>>> |\btorch\.[\w.]+\(", block, re.M):
                yield from range(start + 1, end)


def _code_candidates(lines: list[str], known: Mapping[int, str | None]) -> list[str | None]:
    """Each line without its prompt or its number; None where it is surely not code."""
    found: list[str | None] = []
    in_session = False
    quoted = quoted_lines(lines)
    for position, line in enumerate(lines):
        if prompt := _PROMPT.match(line) or (in_session and _CONTINUATION.match(line)):
            line, in_session = line[prompt.end() :], True
            found.append("" if _MAGIC.match(line) or not _is_statement(line) else line)
        elif _FENCE.match(line) or _LABEL.match(line):
            found.append(None)
            in_session = False
        elif in_session and line and not FRAME.match(line[:LONGEST_LINE]):
            found.append("")  # what the interpreter printed
        elif position in known:
            found.append(known[position])
        elif position in quoted or len(line) > LONGEST_LINE or _VARIABLE.match(line):
            found.append(None)
        else:
            found.append("" if _MAGIC.match(line) else re.sub(r"^ *`([^`]+)`$", r"\1", line))
            in_session = False
    return found


def _is_statement(line: str) -> bool:
    """False for what is typed at a prompt only to look at a value, such as `x.shape`."""
    return not re.fullmatch(r"[\w.]+", line) or line in ("pass", "break", "continue")


def _snippets(lines: list[str | None]) -> list[Snippet]:
    snippets: list[Snippet] = []
    current: Snippet | None = None
    position = 0
    while position < len(lines):
        line = lines[position]
        if line is not None and (not line.strip() or line.lstrip().startswith("#")):
            taken, damage = ([line.strip()] if current else []), ""
            position += 1
        elif line is not None and (found := _statement(lines, position, current)):
            taken, damage = found
            if current is None:
                snippets.append(current := Snippet(position))
            position += len(taken)
        else:
            current, position = None, position + 1
            continue
        if current:
            current.lines += taken
            current.damage = current.damage or damage
    return snippets


def _statement(
    lines: list[str | None], start: int, current: Snippet | None
) -> tuple[list[str], str] | None:
    """The statement that starts here, and what is wrong with it."""
    line = lines[start] or ""
    margin = len(line) - len(line.lstrip())
    end = start + 1
    while end < len(lines) and (ahead := lines[end]) is not None:
        deeper = not ahead.strip() or len(ahead) - len(ahead.lstrip()) > margin
        decorated = (lines[end - 1] or "")[margin:].startswith("@")
        if not (
            deeper or decorated or _CLAUSE.match(ahead[margin:]) or ahead.lstrip().startswith("#")
        ):
            break
        end += 1
    unfinished = (
        line.count("(") + line.count("[") > line.count(")") + line.count("]") or '"""' in line
    )
    ends = [end, start + 1] if re.match(r"\s*[\w@(\[]", line) else []
    ends += range(start + 2, start + _LONGEST_STATEMENT) if unfinished and ends else []
    for stop in ends:
        chunk = lines[start:stop]
        if None in chunk:
            break
        kept = [each or "" for each in chunk]
        text = "\n".join(each[margin:] if not each[:margin].strip() else each for each in kept)
        for repaired in (text, text.translate(STRAIGHT)):
            if (tree := parse(repaired)) and tree.body and all(map(_is_substantial, tree.body)):
                return repaired.split("\n"), ""
    return _damaged(lines[start:end], current)


def _damaged(chunk: list[str | None], current: Snippet | None) -> tuple[list[str], str] | None:
    """A line that is Python only with something under or around it."""
    kept = textwrap.dedent("\n".join(each or "" for each in chunk)).translate(STRAIGHT).split("\n")
    line = kept[0].strip()
    if parse(f"{line}\n pass") or (current and parse(f"if 1:\n pass\n{line}\n pass")):
        if any(each.startswith(" ") for each in kept):
            return kept, "part of it is not valid Python"
        return kept[:1], "it has lost its indentation"
    if current and parse(f"{line}\ndef f(): pass") and line.startswith("@"):
        return kept[:1], "it has lost its indentation"
    return None


def _is_substantial(node: ast.stmt) -> bool:
    """Prose and printed output often parse: `autograd`, `3`, `Loss: tensor(1.0)`."""
    if isinstance(node, ast.Expr):
        if not isinstance(node.value, ast.Call):
            return isinstance(node.value, ast.BinOp | ast.Subscript) and "." in ast.unparse(node)
        return not _PRINTED.match(ast.unparse(node))
    return not isinstance(node, ast.AnnAssign) or node.value is not None
