"""Taking out of a post's text and code what could name its author."""

import ast
import re

HOME = re.compile(
    r"(?:/home|/Users|[A-Za-z]:(?:\\+|/)Users)(?:\\+|/)(?:[^\\/\n'\"]+(?=[\\/])|[^\\/\s'\"]+)"
    r"|(?<![\w.])/root(?=/)"
)
# Any absolute path, since clusters and drives keep people's folders anywhere: /scratch/NAME/...
_PATH = re.compile(
    r"""
      (?:\b[A-Za-z]:|~\w*) (?:[\\/]+[^\\/\n'"`:,]+(?=[\\/]))* [\\/]+(?P<near>[^\\/\s'"`]*)
    | (?<![\w.:/)\]}]) /[\w.@~-]+ (?:/[\w.@~{}-]+(?:\ [\w.-]+)?(?=/))* /(?P<far>[^\\/\s'"`]*)
    """,
    re.X,
)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b")
_MENTION = re.compile(r"(?:\bcc:? +)?(?<![\w)\]])@[A-Za-z][\w-]*,? ?")
_STRING_OR_COMMENT = re.compile(
    r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
    r"|(?P<line>^[ \t]*#.*\n?)|(?P<end>(?<![ \t])[ \t]*#.*)",
    re.M,
)
_CREDIT = re.compile(r"^__(?:author|email|maintainer|credits|copyright)s?__ *=.*\n?", re.M)
_LOOSE_DOCSTRING = re.compile(r"""^[ \t]*("{3}|'{3})[\s\S]*?\1[ \t]*$\n?""", re.M)


def anonymous_text(text: str) -> str:
    return _MENTION.sub("", _without_paths(text)).strip()


def anonymous_code(code: str, tree: ast.Module | None) -> str:
    """Without comments and docstrings, since no rule can tell a name in them from another word.

    `tree` is that of `code`, if it parses.
    """
    code = _without_docstrings(code, tree) if tree else _LOOSE_DOCSTRING.sub("", code)

    def clean(found: re.Match[str]) -> str:
        return "" if found["line"] or found["end"] else _without_paths(found[0])

    return _STRING_OR_COMMENT.sub(clean, _CREDIT.sub("", code)).strip("\n")


def _without_paths(text: str) -> str:
    """A file keeps its own name. A folder's could be a person's, so it becomes `folder`."""

    def last_part(found: re.Match[str]) -> str:
        name = found["near"] or found["far"] or ""
        return name if "." in name else "folder"

    return _PATH.sub(last_part, _ADDRESS.sub("someone@example.org", text))


def _without_docstrings(code: str, tree: ast.Module) -> str:
    lines: list[str | None] = list(code.split("\n"))
    for parent in ast.walk(tree):
        body = getattr(parent, "body", None)
        for node in body if isinstance(body, list) else ():
            if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                continue
            margin = (lines[node.lineno - 1] or "")[: node.col_offset]
            if isinstance(node.value.value, str) and not margin.strip():
                end = node.end_lineno or node.lineno
                lines[node.lineno - 1 : end] = [None] * (end - node.lineno + 1)
                if body == [node]:
                    lines[node.lineno - 1] = f"{margin}pass"
    return "\n".join(line for line in lines if line is not None)
