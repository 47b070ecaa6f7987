"""Which error of a log is answered, and the hints."""

import json
import re
import textwrap
from dataclasses import astuple

import pytest

from tests.support.cases import write_case
from tests.support.project import cases_in
from torchcases.cli import main
from torchcases.explain.answer import answer_for
from torchcases.explain.causes import all_common_errors
from torchcases.explain.hints import all_hints, hints_for
from torchcases.explain.match import Matcher, all_rules
from torchcases.explain.patterns import TABLES
from torchcases.explain.reading import read_error

SHAPES = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (2x32 and 18x5)"
LEAF = "RuntimeError: a leaf Variable that requires grad is being used in an in-place operation"
ASSERT = "RuntimeError: CUDA error: device-side assert triggered"
MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB"
UNKNOWN = "KeyError: 'label'"
KERNEL = (
    "Loss.cu:250: block: [0,0,0], thread: [1,0,0] Assertion `t >= 0 && t < n_classes` failed.\n"
)
WARNING = "a.py:3: UserWarning: Using a target size that is different to the input size\n"
HANDLING = "\nDuring handling of the above exception, another exception occurred:\n\n"
WORDINGS = {
    "shapes": [SHAPES.partition(": ")[2]],
    "leaf": [LEAF.partition(": ")[2]],
    "label": ["Assertion `t >= 0 && t < n_classes` failed", "device-side assert triggered"],
    "collate": ["Caught RuntimeError in DataLoader worker process 0"],
    "broadcast": ["Using a target size that is different to the input size"],
    "main_memory": ["out of memory: you tried to allocate 20 bytes"],
}


def traceback(error):
    frame = '  File "train.py", line 31, in <module>\n    step()\n    ^^^^^^\n'
    return f"Traceback (most recent call last):\n{frame}{error}\n"


def torchrun(code):
    summary = traceback("torch.distributed.elastic.multiprocessing.errors.ChildFailedError: ")
    return f"{summary}train.py FAILED\nRoot Cause (first observed failure):\n  exitcode  : {code}\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("cases")
    for name, wordings in WORDINGS.items():
        write_case(root, name, kind="user-error", top=f"wordings = {json.dumps(wordings)}")
    return root


@pytest.fixture(scope="module")
def answers(root):
    """answers(text) gives the names of the cases, then the ids of the hints, for the last error."""
    matcher = Matcher(cases_in(root))

    def find(text):
        answer = answer_for(text, matcher)
        if answer.is_earlier:
            return []
        return [match.case.name for match in answer.matches] + [hint.id for hint in answer.hints]

    return find


EARLIER = {
    "tracebacks": traceback(SHAPES) + traceback(MEMORY),
    "bare errors": f"{MEMORY}\n{SHAPES}\n",
    "logged errors": f"2026-01-02 03:04:05 ERROR skipped: {SHAPES}\n",
    "messages alone": "skipped: mat1 and mat2 shapes cannot be multiplied\n" * 200,
    "a chain": traceback(MEMORY) + HANDLING + traceback(SHAPES),
}
ENDINGS = {
    "a traceback": traceback,
    "a bare error": lambda error: f"{error}\n",
    "under ranks": lambda error: textwrap.indent(traceback(error), "[rank1]: "),
    "under times": lambda error: textwrap.indent(traceback(error), "2026-01-02T03:04:05.6Z "),
    "in colour": lambda error: traceback("\x1b[1;35m" + error.replace(":", "\x1b[0m:", 1)),
    "in a worker": lambda error: traceback(
        f"RuntimeError: Caught RuntimeError in DataLoader worker process 0.\n"
        f"Original {traceback(error)}"
    ),
    "under torchrun": lambda error: (
        textwrap.indent(traceback(error), "[rank0]: ")
        + traceback("RuntimeError: [gloo/pair.cc:534] Connection closed by peer")
        + torchrun(1)
    ),
    "with a failed clean-up": lambda error: traceback(error) + HANDLING + traceback("OSError: 9"),
    "with an error at exit": lambda error: (
        f"{traceback(error)}Exception ignored in: <function __del__>\n{traceback('OSError: 9')}"
    ),
    "with a warning after it": lambda error: traceback(error) + "UserWarning: leaked semaphores\n",
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("earlier", EARLIER)
def test_only_the_last_error_is_answered(answers, earlier, ending):
    assert answers(EARLIER[earlier] + ENDINGS[ending](LEAF)) == ["leaf"]
    assert answers(EARLIER[earlier] + ENDINGS[ending](UNKNOWN)) == []


def test_at_the_end_of_ten_megabytes_of_other_errors(answers):
    block = traceback(SHAPES) + traceback(MEMORY) + "step 7, loss 0.25\n"
    log = block * (10 * 2**20 // len(block) + 1)
    assert answers(log + traceback(LEAF)) == ["leaf"]
    assert answers(log + traceback(UNKNOWN)) == []


def test_of_errors_that_were_only_logged_the_last_is_answered(answers):
    assert answers(f"12:00 failed: {SHAPES}\n12:01 failed: {LEAF}\n") == ["leaf"]


def test_the_last_of_a_chain_comes_first(answers):
    assert answers(traceback(SHAPES) + HANDLING + traceback(LEAF)) == ["leaf"]


@pytest.mark.parametrize("name", ["StopIteration", "_queue.Empty", "Diverged: the loss is nan"])
@pytest.mark.parametrize("ending", ["a traceback", "under ranks", "under torchrun"])
def test_an_exception_of_any_name_ends_the_run(answers, ending, name):
    assert answers(traceback(SHAPES) + ENDINGS[ending](name)) == []


def test_an_error_that_was_logged_long_after_the_last_traceback_is_answered(answers):
    assert answers(traceback(SHAPES) + "step\n" * 400 + f"12:01 failed: {LEAF}\n") == ["leaf"]


@pytest.mark.parametrize(
    "ending",
    [
        "Killed\n",
        "Segmentation fault (core dumped)\n",
        "run.sh: line 3: 812 Bus error (core dumped) python train.py\n",
        "slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.\n",
    ],
)
def test_a_run_that_was_killed_is_not_blamed_on_an_earlier_error(answers, ending):
    assert answers(traceback(SHAPES) + "step 8\n" + ending) == []


def test_a_rank_that_was_killed_is_not_blamed_on_an_earlier_error(answers):
    assert answers(traceback(SHAPES) + torchrun(-9)) == ["launcher-summary"]


def test_a_launchers_report_is_not_blamed_on_a_distant_error(answers):
    assert answers(traceback(SHAPES) + "step\n" * 400 + torchrun(1)) == ["launcher-summary"]


def test_a_device_side_assert_is_traced_to_its_assertion_and_to_nothing_else(answers):
    assert answers(KERNEL * 32 + traceback(ASSERT))[0] == "label"
    assert "shapes" not in answers(traceback(SHAPES) + traceback(ASSERT))


def test_a_warning_is_answered_only_where_no_error_ended_the_run(answers):
    assert answers(WARNING) == ["broadcast"]
    assert answers(WARNING + traceback(UNKNOWN)) == []
    assert answers(traceback(UNKNOWN) + WARNING) == []


def test_a_hint_displaces_a_case_that_only_resembles_the_error(answers):
    assert answers(traceback(MEMORY)) == ["cuda-out-of-memory"]


def test_source_that_a_traceback_quotes_gets_no_hint(answers):
    frame = '  File "a.py", line 3, in f\n    check("CUDA out of memory")\n'
    assert answers(frame + UNKNOWN) == []


@pytest.mark.parametrize("hint", all_hints(), ids=lambda hint: hint.id)
def test_a_hint_is_the_only_one_for_its_example(hint):
    assert hints_for(read_error(traceback(hint.example))) == [hint]


@pytest.mark.parametrize(
    "error",
    [
        "ModuleNotFoundError: No module named 'torch_geometric'",
        "AttributeError: module 'torchvision' has no attribute 'ops'",
        "ImportError: libGL.so.1: cannot open shared object file: No such file or directory",
        "ImportError: libcurl.so.4: cannot open shared object file: No such file or directory",
        "OSError: [Errno 98] Address already in use",
        "OSError: [Errno 16] Device or resource busy or unavailable",
    ],
)
def test_a_lookalike_gets_no_hint(error):
    assert hints_for(read_error(error)) == []


def test_no_pattern_has_syntax_that_javascript_lacks():
    sources = [
        *(each for alternatives in TABLES["patterns"].values() for each in alternatives),
        *TABLES["effects"],
        *TABLES["effects"].values(),
        *TABLES["wrappers"].values(),
        *(hint.pattern for hint in all_hints()),
        *(each for sign in all_rules().values() for each in astuple(sign)),
        *(each.replace("(?P<", "(?<") for error in all_common_errors() for each in error.patterns),
        *(error.needs for error in all_common_errors()),
        *(cause.sign for error in all_common_errors() for cause in error.causes),
    ]
    # Named groups, flags, atomic groups, \A and \Z, possessive repeats, and {,n}.
    python_only = re.compile(r"(?<!\\)(\(\?[^:=!<]|\\[AZ]|[*+?}]\+|\{,)")
    assert [source for source in sources if python_only.search(source)] == []


@pytest.fixture
def explain(root, tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "log").write_text(text)
        assert main(["explain", str(tmp_path / "log"), "--cases", str(root), *flags]) == 0
        return capsys.readouterr().out

    return run


def test_a_known_error_shortly_before_an_unknown_one_is_answered_as_such(explain):
    out = explain(traceback(LEAF) + traceback("OSError: 9") + traceback(UNKNOWN))
    assert out.startswith("The last error is not known.")
    assert "Case     leaf" in out


@pytest.mark.parametrize(
    "log",
    [
        traceback(LEAF) + "step\n" * 60 + traceback(UNKNOWN),
        traceback(LEAF) + "Killed\n",
        traceback("RuntimeError: Caught KeyError in replica 0 on device 0.") + traceback(UNKNOWN),
    ],
    ids=["long before", "before a kill", "only a report"],
)
def test_other_earlier_errors_are_not_answered(explain, log):
    assert explain(log).startswith("No match")


def test_a_hint_is_shown_as_unmeasured(explain):
    assert explain(MEMORY).startswith("*  The GPU is out of memory\n   Hint     unmeasured")


def test_a_hint_is_printed_before_a_guess(explain):
    out = explain(ASSERT)
    assert out.index("Hint ") < out.index("[label]")


def test_json_has_hints_beside_matches(explain):
    found = json.loads(explain(MEMORY, "--json"))
    assert found["matches"] == []
    assert [list(hint) for hint in found["hints"]] == [["title", "text", "sources"]]
    assert json.loads(explain(LEAF, "--json"))["hints"] == []
