"""The concerns that failing variants bring: each one's API, with the arguments that it passes."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from torchcases.model.condition import CheckId
from torchcases.scan.apis import full_name, parameters
from torchcases.scan.concerns import Concern, Query
from torchcases.scan.conditions import Predicate
from torchcases.scan.triggers import Trigger, Triggers
from torchcases.util.text import squeeze
from torchcases.variants.catalogue import Api
from torchcases.variants.history import History, describe
from torchcases.variants.question import Question, syntax_problem
from torchcases.variants.states import ABSENT, FAILURES
from torchcases.variants.triage import BUG, NO_REPORT

_SILENT = {"wrong", "wrong gradient"}
_FAMILIES = ("torch", "torch.Tensor", "torch.nn", "torch.nn.functional")


def variant_concerns(question: Question, own: Triggers, query: Query) -> Iterator[Concern]:
    """From the timelines alone, since making every variant would take seconds."""
    case, triage = question.case, question.triage
    asked = set(map(full_name, {label.partition("-")[0] for label in question.recorded}))
    failure = cache(lambda history: _failure(history, query))
    for label, recorded in question.recorded.items():
        if not (found := failure(recorded.history)):
            continue
        name = CheckId(case.name, "repro", label).name
        ruling = triage.ruling_on(name)
        api = question.catalogue.apis.get(label.partition("-")[0])
        is_dropped = any(triage.is_dropped(name, side.listed) for side in query.sides)
        if api is None or is_dropped or (ruling and ruling.kind != BUG):
            continue
        change, states, symptom, releases = found
        yield Concern(
            name=name,
            case=case,
            title=squeeze(ruling.text if ruling else case.title),
            change=change,
            is_silent=not _SILENT.isdisjoint(states),
            symptom=symptom,
            releases=releases if ruling else f"{releases} (not triaged)",
            remedy=own.remedy or "Compare with the fix that `torchcases show` prints.",
            link=ruling.link if ruling and ruling.link != NO_REPORT else "",
            triggers=(_trigger(api, label.split("-"), own.variants, asked),),
        )


def _failure(history: History, query: Query) -> tuple[str, frozenset[str], str, str] | None:
    """The change, the failing states, the symptom and the releases; None if there is no news."""
    measured = [history.measured(query.device, side.listed) or frozenset() for side in query.sides]
    failing = [number for number, states in enumerate(measured) if states & FAILURES]
    if len(failing) != 1 or any(not states or ABSENT in states for states in measured):
        return None
    version, states = query.sides[failing[0]].listed, measured[failing[0]]
    ranges = history.ranges[query.device]
    span = next(each for each in ranges if each.first <= version <= each.last)
    fixes = (each for each in ranges if each.first > version and not each.states & FAILURES)
    fix = next(fixes, None)
    releases = f"{span.releases}; {f'fixed in {fix.first}' if fix else 'no fix is recorded'}"
    if query.new is None:
        return "", states, _symptom(states), releases
    pairs = zip(measured, query.sides, strict=True)
    symptom = "; ".join(f"{_symptom(each)} on {side.asked}" for each, side in pairs)
    return ("lost", "gained")[failing[0]], states, symptom, releases


def _symptom(states: frozenset[str]) -> str:
    return describe({"wrong": "wrong result", "ok": "works"}.get(each, each) for each in states)


def _trigger(api: Api, labels: list[str], limits: Sequence[Trigger], asked: set[str]) -> Trigger:
    name = full_name(api.name)
    # F.embedding answers for nn.Embedding too, unless the question was asked of that itself.
    siblings = [each for each in _families().get(family_of(name), ()) if each not in asked]
    applying = [limit for limit in limits if not limit.apis or set(limit.apis) & set(labels)]
    conditions = [condition for limit in applying for condition in limit.conditions]
    for label in labels[1:]:
        values = api.modes.get(label) or api.edges.get(label) or {}
        conditions += map(Predicate, _demands(name, values.get("with", "")))
    doubts = [limit.depends_on for limit in applying if limit.depends_on]
    doubt = doubts[-1] if doubts else "the values are like those of the variant"
    return Trigger((name, *siblings), tuple(conditions), doubt)


def _demands(api: str, arguments: str) -> Iterator[str]:
    """Conditions for calls that are like one with `arguments`, such as "dict(alpha=-2)"."""
    if syntax_problem(arguments):
        return
    for keyword in getattr(ast.parse(arguments.strip(), mode="eval").body, "keywords", ()):
        if keyword.arg not in parameters().get(api, ()):
            continue
        match keyword.value:
            case ast.Constant(None | False):
                yield f"not {keyword.arg}"
            case ast.Constant(str() | 0 | 1 as value):
                yield f"{keyword.arg} == {value!r}"
            case ast.UnaryOp(ast.USub(), ast.Constant()) if keyword.arg != "dim":
                yield f"{keyword.arg} < 0"
            case _ if ast.unparse(keyword.value) in ("float('inf')", "np.inf", "math.inf"):
                yield f"{keyword.arg} == inf"
            case _:
                yield f"{keyword.arg} is not None"


def family_of(api: str) -> str:
    namespace, _, name = api.rpartition(".")
    return name.replace("_", "").lower() if namespace in _FAMILIES else api


@cache
def _families() -> dict[str, list[str]]:
    found = defaultdict(list)
    for api in parameters():
        found[family_of(api)].append(api)
    return found
