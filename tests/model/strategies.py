from dataclasses import replace
from pathlib import Path

from hypothesis import strategies as st

from tests.support.project import MATRIX
from torchcases.model.case import OUTCOMES, Case
from torchcases.model.observation import Observation
from torchcases.model.timeline import Entry

LISTED = list(MATRIX.releases)
_MESSAGES = ["shapes do not match at all", "dtypes do not match at all"]
_LINES = ["forward()", "backward()"]


@st.composite
def observations(draw):
    outcome = draw(st.sampled_from(OUTCOMES))
    if outcome != "raises":
        return Observation(outcome=outcome)
    return Observation(
        outcome=outcome,
        type=draw(st.sampled_from(["RuntimeError", "TypeError"])),
        message=draw(st.sampled_from(_MESSAGES)),
        at=(draw(st.sampled_from(_LINES)),),
    )


def entry_for(seen, since, bug=False):
    return Entry(
        since=since,
        outcomes=(seen.outcome,),
        type=seen.type,
        message=seen.message,
        at="".join(seen.at),
        bug=bug and seen.outcome != "ok",
    )


@st.composite
def timelines(draw):
    starts = sorted(draw(st.sets(st.sampled_from(LISTED), min_size=1, max_size=5)))
    return tuple(entry_for(draw(observations()), since, draw(st.booleans())) for since in starts)


def case_with(cpu=(), cuda=(), **rest):
    timelines = {name: tuple(own) for name, own in (("cpu", cpu), ("cuda", cuda)) if own}
    case = Case(path=Path("one"), matrix=MATRIX, title="", kind="framework-bug", explanation="")
    return replace(case, timelines=timelines, **rest)
