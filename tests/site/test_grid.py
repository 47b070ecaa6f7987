import pytest

from tests.support.cases import write_case
from tests.support.project import MATRIX
from tests.support.timelines import result, run_of, timeline
from torchcases import load_case
from torchcases.model.results import Results
from torchcases.site.case_page import outputs
from torchcases.site.grid import Grid

ENTRIES = timeline("1.6.0 silent-bug, 2.0.0 ok") + timeline("1.6.0 error", "cuda")


@pytest.fixture
def case(tmp_path):
    return load_case(write_case(tmp_path, "a", timeline=ENTRIES))


def cells(case, *runs, device="cpu"):
    grid = Grid(Results(runs=list(runs)), MATRIX)
    pairs = zip(grid.columns, grid.row(case, device).cells, strict=True)
    return {column.name: cell.classes for column, cell in pairs}


def test_without_results_it_shows_the_timeline(case):
    found = cells(case)
    assert [found[release] for release in ("1.5.1", "1.13.1", "2.0.0")] == [
        "absent",
        "measured wrong bug",
        "measured ok",
    ]


@pytest.mark.parametrize(
    ("history", "classes"),
    [
        ("2.3.1 ok, 2.4.0 silent-bug, 2.4.1 ok", "measured wrong bug patch"),
        ("2.3.1 ok, 2.4.0 ok, 2.4.1 ok, 2.4.2 loud-bug, 2.5.0 ok", "measured crash bug patch"),
        ("2.3.1 reported-bug, 2.4.1 reported-ok", "reported wrong bug patch"),
        ("2.3.1 silent-bug, 2.4.1 ok", "measured ok"),
    ],
    ids=["an earlier patch", "a later one", "a reported fix", "a patch that never ran"],
)
def test_a_minor_shows_the_bug_of_another_patch(tmp_path, history, classes):
    case = load_case(write_case(tmp_path, "a", timeline=timeline(history)))
    assert cells(case)["2.4.1"] == classes


def test_a_patch_that_has_a_column_shows_its_bug_there_alone(tmp_path):
    entries = timeline("2.4.0 silent-bug, 2.4.1 ok")
    case = load_case(write_case(tmp_path, "a", timeline=entries))
    found = cells(case, run_of("2.4.0", result("a", "wrong", "known-bug")))
    assert (found["2.4.0"], found["2.4.1"]) == ("measured wrong bug", "recorded ok")


def test_cuda_counts_as_measured_only_on_its_own_releases(case):
    found = cells(case, device="cuda")
    assert (found["1.6.0"], found["2.0.0"]) == ("measured raises", "unrun")


def test_what_did_not_run_never_looks_like_a_pass(case):
    found = cells(
        case,
        run_of("2.13.0+cpu", result("a", "ok", "as-expected")),
        run_of("2.4", error="no space left"),
        run_of("nightly", error="it is stale"),
        run_of("2.6.0", result("a", None, "skipped", reason="the case needs MKL")),
        run_of("2.7.1", result("a", "ok", "as-expected", script="fixed")),
        run_of("2.17.0.dev20261224"),
    )
    assert (found["2.13.0"], found["2.12.1"]) == ("measured ok", "recorded ok")
    unrun = [name for name, classes in found.items() if classes == "unrun"]
    assert unrun == ["2.4.1", "2.6.0", "2.7.1", "2.17.0.dev20261224", "nightly"]


def test_a_surprise_in_either_script_or_any_run_takes_the_cell(case):
    good, bad = result("a", "ok", "as-expected"), result("a", "crash", "regression", "fixed")
    found = cells(case, run_of("2.13.0", good), run_of("2.13.0", good, bad), run_of("2.13.0", good))
    assert found["2.13.0"] == "measured crash surprise"


def test_outputs_that_differ_in_paths_alone_are_shown_once(case):
    runs = [
        run_of(version, result("a", "raises", verdict, message=message))
        for version, verdict, message in [
            ("1.6.0", "as-expected", "bad at /one/a.cpp:3"),
            ("1.7.1", "as-expected", "bad at /two/a.cpp:4"),
            ("1.8.0", "as-expected", "worse"),
            ("1.9.1", "changed", "worse"),
        ]
    ]
    row = Grid(Results(runs=runs), MATRIX).row(case, "cpu")
    assert [each.builds for each in outputs([row])] == [["1.9.1"], ["1.6.0", "1.7.1"], ["1.8.0"]]


def test_output_leaves_out_the_folders_of_the_machine(case):
    frames = 'File "/home/me/a/repro.py"\nFile "/home/me/lib/python3.9/site-packages/torch/nn.py"'
    run = run_of("1.6.0", result("a", "wrong", "known-bug", traceback=frames))
    (output,) = outputs([Grid(Results(runs=[run]), MATRIX).row(case, "cpu")])
    assert output.text == 'File "repro.py"\nFile "torch/nn.py"'
