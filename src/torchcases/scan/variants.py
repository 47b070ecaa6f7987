"""The concerns that failing variants bring: each one's API, with the arguments that it passes."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from torchcases.diff.changes import Change, variant_change
from torchcases.model.timeline import Span
from torchcases.scan.apis import full_name, parameters
from torchcases.scan.concerns import Concern, Query
from torchcases.scan.conditions import Predicate
from torchcases.scan.triggers import Trigger, Triggers
from torchcases.util.text import squeeze
from torchcases.variants.catalogue import Api
from torchcases.variants.history import describe
from torchcases.variants.question import Question, Variant, syntax_problem
from torchcases.variants.triage import NO_REPORT

_FAMILIES = ("torch", "torch.Tensor", "torch.nn", "torch.nn.functional")


def variant_concerns(
    question: Question, own: Triggers, query: Query, of_cases: Sequence[Concern]
) -> Iterator[Concern]:
    """A bug that has a case goes by that case's name, title and remedy."""
    asked = set(map(full_name, {label.partition("-")[0] for label in question.recorded}))
    watched = {
        (concern.name, concern.change): {api for each in concern.triggers for api in each.apis}
        for concern in of_cases
    }
    for variant in question.failing():
        change = _variant_change(variant, query)
        is_dropped = any(question.triage.is_dropped(variant.name, s.listed) for s in query.sides)
        if change is None or change.bug is None or is_dropped:
            continue
        symptom = _variant_symptom(change.bug)
        if query.new and change.before and change.after:
            pairs = zip((change.before, change.after), query.sides, strict=True)
            symptom = "; ".join(f"{_variant_symptom(span)} on {side.asked}" for span, side in pairs)
        releases = f"{change.bug.first_to_last}; {change.timeline.outlook(change.bug)}"
        ruling, case = change.ruling, change.case_of_bug
        covered = watched.get((case.name, change.direction), set()) if case else set()
        trigger = _trigger(variant.api, variant.label.split("-"), own.variants, asked, covered)
        yield Concern(
            name=case.name if case else variant.name,
            case=case or question.case,
            title=squeeze(ruling.text if ruling else question.case.title),
            explanation=(case or question.case).explanation,
            change=change.direction,
            is_silent=change.silent,
            symptom=symptom,
            releases=releases if ruling else f"{releases} (not triaged)",
            remedy=case.remedy if case else own.remedy or "No workaround is known.",
            link=ruling.link if ruling and ruling.link != NO_REPORT else "",
            is_relief=change.direction == "lost",
            triggers=(replace(trigger, needs=(*trigger.needs, frozenset([query.device]))),),
            variant=variant,
        )


def _variant_change(variant: Variant, query: Query) -> Change | None:
    if query.new:
        return variant_change(variant, query.device, query.old, query.new)
    timeline, version = variant.timeline(query.device), query.old.listed
    ruling = variant.ruling_on(version, query.device)
    return Change(variant, timeline, "", None, timeline.measured_at(version), ruling)


def _variant_symptom(span: Span) -> str:
    return describe(
        {"wrong": "wrong result", "ok": "works"}.get(each, each) for each in span.symptoms
    )


def _trigger(
    api: Api, labels: list[str], limits: Sequence[Trigger], asked: set[str], covered: set[str]
) -> Trigger:
    """`covered`: the APIs that the case of its bug looks for, with narrower triggers than this."""
    name = full_name(api.name)
    # F.embedding answers for nn.Embedding too, unless the question was asked of that itself.
    siblings = [each for each in _families().get(family_of(name), ()) if each not in asked]
    applying = [limit for limit in limits if not limit.apis or set(limit.apis) & set(labels)]
    conditions = [condition for limit in applying for condition in limit.conditions]
    demands: list[Predicate] = []
    for label in labels[1:]:
        values = api.modes.get(label) or api.edges.get(label) or {}
        demands += map(Predicate, _demands(name, values.get("with", "")))
    doubts = [limit.depends_on for limit in applying if limit.depends_on]
    doubt = doubts[-1] if doubts else "the values are like those of the variant"
    # Arguments of its own may be ones that the case's triggers leave out.
    apis = tuple(each for each in (name, *siblings) if demands or each not in covered)
    needs = tuple(each for limit in applying for each in limit.needs)
    is_rare = any(limit.is_rare for limit in applying)
    return Trigger(apis, (*conditions, *demands), doubt, needs, is_rare)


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
