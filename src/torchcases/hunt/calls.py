"""The text of a subject's call, with the place at which a draw changes its arguments."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from torchcases.hunt.subjects import Form
from torchcases.reduce.direct.description import device_code
from torchcases.reduce.direct.spelling import applied
from torchcases.reduce.tree import changed, edited, expression, load
from torchcases.worker.signatures import BY_KEYWORD

_MARK = "_the_api_"
_PLAIN = "PLAIN"  # in a value of `out`: the same call without it


@dataclass(frozen=True)
class CallText:
    around: str  # the whole expression, with _MARK in place of the API's own call
    callee: str = ""
    positional: Mapping[str, str] = field(default_factory=dict)  # by parameter, or `argument N`
    keywords: Mapping[str, str] = field(default_factory=dict)

    @property
    def arguments(self) -> dict[str, str]:
        return {**self.positional, **self.keywords}

    def text(self, values: Mapping[str, str], *, by_keyword: bool = False, then: str = "{}") -> str:
        """With `values` for those parameters. `then` has {} for the API's own call."""
        if _PLAIN in values.get("out", ""):
            plain = self.text({name: text for name, text in values.items() if name != "out"})
            values = {**values, "out": values["out"].replace(_PLAIN, plain)}
        given = [
            text if name in self.positional and not by_keyword else f"{name}={text}"
            for name, text in {**self.arguments, **values}.items()
            if name in self.positional or name.isidentifier()
        ]
        return self.around.replace(_MARK, then.format(f"{self.callee}({', '.join(given)})"))


def call_text(
    form: Form, code: str, operands: Sequence[str], parameters: Sequence[str], device: str
) -> CallText:
    """`code` names the API, and `parameters` are those of its signature."""
    function, arguments = expression(form.function.strip()), dict(form.arguments)
    own = _own_call(function, code)
    if own:
        marked = changed(own, keywords=[*own.keywords, ast.keyword(_MARK, ast.Constant(0))])
        function = edited(ast.Expr(function), {own: marked}).value
        if ast.unparse(own.func) != code:  # the API is an argument there, so positions differ
            parameters = ()
    elif ast.unparse(function) == code:
        arguments[_MARK] = "0"
    whole = applied(ast.unparse(function), operands, arguments, {"device": device_code(device)}, {})
    calls = [each for each in ast.walk(whole) if isinstance(each, ast.Call) and _is_marked(each)]
    if len(calls) != 1 or not all(each.arg for each in calls[0].keywords):
        for each in calls:
            each.keywords = [keyword for keyword in each.keywords if keyword.arg != _MARK]
        return CallText(ast.unparse(whole))
    (call,) = calls
    keywords = {str(k.arg): ast.unparse(k.value) for k in call.keywords if k.arg != _MARK}
    parameters = list(takewhile(lambda name: name not in (BY_KEYWORD, *keywords), parameters))
    unnamed = (f"argument {index}" for index in range(len(parameters), len(call.args)))
    return CallText(
        ast.unparse(edited(ast.Expr(whole), {call: load(_MARK)})),
        ast.unparse(call.func),
        dict(zip([*parameters, *unnamed], map(ast.unparse, call.args), strict=False)),
        keywords,
    )


def _own_call(function: ast.expr, code: str) -> ast.Call | None:
    """The call of the API, or of a helper that is handed the API and passes arguments on."""
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    return next((each for each in calls if code in map(ast.unparse, [each.func, *each.args])), None)


def _is_marked(call: ast.Call) -> bool:
    return any(each.arg == _MARK for each in call.keywords)
