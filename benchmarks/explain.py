"""How often `explain` answers, and how often it is right: `python benchmarks/explain.py`.

pasted_errors/README.md says how the errors were sampled and labelled.
"""

import argparse
import math
import re
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

from torchcases.explain.answer import answer_for
from torchcases.explain.match import Matcher
from torchcases.project import Project
from torchcases.util.files import MIB

FOLDER = Path(__file__).with_name("pasted_errors")
PARTS = ("tuning", "held_out")
FRAMES = 'Traceback (most recent call last):\n  File "train.py", line 31, in <module>\n    step()\n'


@dataclass(frozen=True)
class Scored:
    text: str
    from_torch: bool
    right: list[str]  # names of cases, and "hint:ID"
    first: str  # what `explain` prints first, in the same form; or nothing

    @property
    def is_right(self) -> bool:
        return self.first in self.right


def read(part: str) -> list[dict]:
    return tomllib.loads((FOLDER / f"{part}.toml").read_text("utf-8"))["error"]


def first_answer(text: str, matcher: Matcher) -> str:
    answer = answer_for(text, matcher)
    if answer.hints and answer.hints_lead:
        return f"hint:{answer.hints[0].id}"
    return answer.matches[0].case.name if answer.matches else ""


def score(error: dict, matcher: Matcher) -> Scored:
    text = error["text"]
    return Scored(text, error.get("from_torch", True), error["right"], first_answer(text, matcher))


def figures(scored: list[Scored]) -> dict[str, tuple[int, int]]:
    """Each as a count and the number that it is out of."""
    ours = [each for each in scored if each.from_torch]
    others = [each for each in scored if not each.from_torch]
    answered = [each for each in ours if each.first]
    right = [each for each in answered if each.is_right]
    cases = [each for each in right if not each.first.startswith("hint:")]
    distinct = {re.sub(r"[-\d, ]+", " ", each.text): each for each in ours}.values()
    wrong = [each for each in others if each.first and not each.is_right]
    return {
        "There is an answer": (len(answered), len(ours)),
        "The first answer is right, where there is one": (len(right), len(answered)),
        "A right case is first": (len(cases), len(ours)),
        "A right case or hint is first": (len(right), len(ours)),
        "The same, with each wording once": (sum(e.is_right for e in distinct), len(distinct)),
        "Another library's error gets a wrong answer": (len(wrong), len(others)),
    }


def wilson(count: int, total: int, z: float = 1.96) -> tuple[float, float]:
    centre = (count + z * z / 2) / (total + z * z)
    reach = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return max(centre - reach, 0), centre + reach


def time_long_log(matcher: Matcher) -> None:
    """One traceback alone, and after 10 MiB of the tuning part's errors."""
    others = "".join(f"{FRAMES}{error['text']}\nstep 7, loss 0.25\n" for error in read("tuning"))
    ending = f"{FRAMES}RuntimeError: grad can be implicitly created only for scalar outputs\n"
    first_answer(ending, matcher)  # builds what the matcher keeps
    long_log = others * (10 * MIB // len(others) + 1) + ending
    for name, log in ("One traceback", ending), ("After 10 MiB of other errors", long_log):
        start = time.process_time()
        first = first_answer(log, matcher)
        print(f"{name}: {first}, in {time.process_time() - start:.3f} s of processor time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="that part alone, with its misses")
    args = parser.parse_args()
    matcher = Matcher(Project().cases())
    for part in ["tuning"] if args.tuning else PARTS:
        scored = [score(error, matcher) for error in read(part)]
        print(f"{part}:")
        for name, (count, total) in figures(scored).items():
            low, high = wilson(count, total)
            print(f"  {name}: {count} of {total} ({count / total:.0%}; {low:.0%} to {high:.0%})")
        for each in scored:
            if args.tuning and not each.is_right and (each.first or each.from_torch):
                print(f"  {each.text!r}\n    gave {each.first or 'nothing'}, not {each.right}")
    time_long_log(matcher)


if __name__ == "__main__":
    main()
