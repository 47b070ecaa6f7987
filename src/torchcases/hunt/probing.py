"""Asking the good build what each subject's inputs are, and which parameters each API has."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain, count, groupby

from torchcases.errors import UsageError
from torchcases.hunt.programs import CALLS, SIZES, Inputs, Programs
from torchcases.hunt.sides import Side
from torchcases.hunt.subjects import Form, HuntSubject
from torchcases.reduce.tree import expression
from torchcases.variants.template import SET_UP, Piece

_OWN_NAMES = {
    *("n", "c", "m", "shape", "image", "volume", "result", "expected", "gradient", *CALLS),
    *("seen", "slack", "upstream", "note", "caught"),
}


def probed(subjects: Sequence[HuntSubject], good: Side, device: str) -> Iterator[Programs]:
    """A spelling that the good build lacks is left out, and so is a subject with none left."""
    for scope, group in groupby(subjects, lambda subject: subject.scope):
        same = list(group)
        questions = list(dict.fromkeys(text for each in same for text in _questions(each)))
        programs = [[Piece(SIZES.format(""), SET_UP), Piece(text, SET_UP)] for text in questions]
        answers = dict(zip(questions, good.run(scope, programs), strict=True))
        for subject in same:
            inputs, parameters = {}, {}
            for name, spelling in subject.spellings.items():
                if (listed := answers[_of_parameters(subject, name)].note) is not None:
                    parameters[name] = listed
                for form in spelling.forms.values():
                    answer = answers[_of_inputs(form)]
                    if answer.note is None:
                        raise UsageError(
                            f"the inputs of {name} raise {answer.type}: {answer.message}. "
                            "Mend them in the catalogue."
                        )
                    kinds, constant, written = answer.note
                    names = _names(form, len(kinds), subject)
                    inputs[form] = Inputs(names, kinds, constant, written)
            if parameters:
                yield Programs(subject, inputs, parameters, device)


def _questions(subject: HuntSubject) -> Iterator[str]:
    for name, spelling in subject.spellings.items():
        yield _of_parameters(subject, name)
        yield from map(_of_inputs, spelling.forms.values())


def _of_parameters(subject: HuntSubject, name: str) -> str:
    spelling = subject.spellings[name]
    if not spelling.is_api:
        return "note = []"
    return f"note = parameters_of({spelling.code}, {name.rpartition('.')[2]!r})"


def _of_inputs(form: Form) -> str:
    kinds = f"''.join(np.array(x).dtype.kind for x in {form.inputs})"
    return f"note = {kinds}, list({form.constant}), list({form.written})"


def _names(form: Form, number: int, subject: HuntSubject) -> list[str]:
    """The first is x, and the others are as the form's function calls them."""
    function = expression(form.function.strip())
    own = [each.arg for each in function.args.args] if isinstance(function, ast.Lambda) else []
    names: list[str] = []
    for index in range(number):
        wanted = chain("x", own[index : index + 1], "yzwuv", (f"x{n}" for n in count(index)))
        taken = {*_OWN_NAMES, *names}
        names.append(next(n for n in wanted if n not in taken and n not in subject.scope.names))
    return names
