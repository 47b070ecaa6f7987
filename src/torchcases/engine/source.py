"""What the host reads from a script's text."""

import ast
import re
import sys
import threading
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from torchcases.errors import FileError
from torchcases.util.files import read_script
from torchcases.util.text import squeeze

# Native code can hook the process's exit, which only a real exit runs.
_NATIVE = {"ctypes", "cffi", "cpp_extension", "load_library"}
_NUMPY = {"numpy", "from_numpy", "__array__"}
_PARSING = threading.Lock()  # neither ast.parse nor catch_warnings is safe across threads


class ScriptText:
    def __init__(self, path: Path) -> None:
        self.text = ""
        self.body: list[ast.stmt] = []
        try:
            self.text = read_script(path)
            with _PARSING, warnings.catch_warnings(action="ignore"):
                self.body = ast.parse(self.text).body
        except (FileError, SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # the build's own Python has the last word, in a fresh run

    @cached_property
    def names(self) -> set[str]:
        """Every module, attribute and variable that the code names."""
        found: set[str] = set()
        for node in ast.walk(ast.Module(self.body, [])):
            for field in ("id", "attr", "name", "module"):
                if isinstance(name := getattr(node, field, None), str):
                    found.update(name.split("."))
        return found

    @property
    def uses_numpy(self) -> bool:
        return bool(self.names & _NUMPY)

    def chose_to_exit(self, through: Sequence[str]) -> bool:
        """Whether an exit that came through those packages was the script's own decision."""
        called = [package for package in through if package != "_sitebuiltins"]
        if not called:
            return any(re.search("exit|quit", name, re.I) for name in self.names)
        # As with unittest.main(), or the command line of a library that the script imports.
        return called[0] in self.names and not {"torch", "numpy"} & set(called)

    @property
    def forkable(self) -> bool:
        """Whether importing torch is the script's first act, so that we can do it beforehand."""
        if self.names & _NATIVE:
            return False
        for node in self.body:
            if isinstance(node, ast.Import):
                modules = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules = [node.module or ""]
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue
            else:
                return False
            for package in (module.partition(".")[0] for module in modules):
                if package == "torch":
                    return True
                if package != "numpy" and package not in sys.stdlib_module_names:
                    return False
        return False

    def statements(self, lines: Sequence[int | None]) -> tuple[str, ...]:
        """The whole statement at each line, since Pythons differ on which of its lines to blame."""
        return tuple(filter(None, map(self._statement, filter(None, lines))))

    def _statement(self, line: int) -> str:
        lines = self.text.split("\n")
        found = "".join(lines[line - 1 : line])
        for node in ast.walk(ast.Module(self.body, [])):  # outer statements come first
            if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
                if not (inner := getattr(node, "body", None)):
                    found = ast.get_source_segment(self.text, node) or found
                elif line < inner[0].lineno:  # the head of a `for`, `with` or `if`
                    found = " ".join(lines[node.lineno - 1 : inner[0].lineno - 1])
        return squeeze(found)
