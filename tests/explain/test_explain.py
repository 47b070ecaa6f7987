import json
import tomllib

import pytest

from tests.conftest import ROOT
from tests.support.cases import write_case
from tests.support.project import cases_in
from torchcases.cli import main
from torchcases.explain.causes import all_common_errors
from torchcases.explain.hints import all_hints
from torchcases.explain.match import Matcher, all_rules
from torchcases.explain.names import attributes
from torchcases.model.load import case_folders

TIMELINE = """
[[cpu]]
since = "1.6.0"
outcome = "raises"
type = "RuntimeError"
message = "grad can be implicitly created only for scalar outputs"
[[cpu]]
since = "2.0.0"
outcome = "ok"
"""
PASTED = "step 1\nRuntimeError: grad can be implicitly created only for scalar outputs\n"


@pytest.fixture
def root(tmp_path):
    scripts = {"repro": "loss.backward()\n", "fixed": "loss.sum().backward()\n"}
    write_case(tmp_path / "cases", "vector", timeline=TIMELINE, kind="user-error", **scripts)
    return tmp_path / "cases"


@pytest.fixture
def explain(root, tmp_path, capsys):
    def run(data, *flags):
        (tmp_path / "log").write_bytes(data if isinstance(data, bytes) else data.encode())
        code = main(["explain", str(tmp_path / "log"), "--cases", str(root), *flags])
        return code, *capsys.readouterr()

    return run


def test_a_piped_error_gets_cause_fix_releases_and_source(cli, root):
    done = cli("explain", "--cases", root, input=PASTED)
    assert done.returncode == 0
    for part in (
        "Why it happens",
        "-loss.backward()\n   +loss.sum().backward()",
        "Affects  1.6.0 to 1.13.1",
        "https://example.org/report/vector",
    ):
        assert part in done.stdout


@pytest.mark.parametrize(
    "data",
    [
        PASTED.encode("utf-16"),
        PASTED.encode("utf-16-le"),
        PASTED.replace("\n", "\r").encode(),
        b"caf\xe9 \x00\x81\n" + PASTED.encode(),
    ],
    ids=["utf-16", "utf-16 unmarked", "carriage returns", "stray bytes"],
)
def test_reads_logs_as_they_are_saved(explain, data):
    _, out, _ = explain(data, "--json")
    assert [match["case"] for match in json.loads(out)["matches"]] == ["vector"]


def test_names_the_releases_that_use_the_very_words(explain, root):
    entry = '[[cpu]]\nsince = "{}"\noutcome = "raises"\nmessage = "cannot flatten a sparse {}"\n'
    timeline = entry.format("1.0.1", "Variable") + entry.format("1.6.0", "Tensor")
    write_case(root, "sparse", timeline=timeline)
    assert "[1.6.0 onwards]" in explain("RuntimeError: cannot flatten a sparse Tensor")[1]


@pytest.mark.parametrize(
    ("flags", "stated", "verdict"),
    [
        ([], "", "   This fails on 1.6.0 to 1.13.1 and works from 2.0.0."),
        (["--torch", "1.9"], "", "Your torch 1.9.1 fails here."),
        ([], "PyTorch version: 1.9.0+cu111\n", "Your torch 1.9.0 fails here."),
        (["--torch", "2.4.0"], "torch==1.9.0\n", "Your torch 2.4.0 does not have this problem"),
        (["--torch", "0.4.1"], "", "Your torch 0.4.1 was not measured"),
        (["--torch", "1.4"], "", "Your torch 1.4.0 was not measured"),
        (["--torch", "9.0"], "", "Your torch 9.0.0 was not measured"),
    ],
)
def test_gives_a_verdict_on_the_users_version(explain, flags, stated, verdict):
    assert verdict in explain(stated + PASTED, *flags)[1]


def test_a_case_that_the_users_version_lacks_comes_last(explain, root):
    lasting = TIMELINE.partition('[[cpu]]\nsince = "2.0.0"')[0]
    write_case(root, "lasting", timeline=lasting, kind="behaviour-change")

    def order(torch):
        found = json.loads(explain(PASTED, "--json", "--torch", torch)[1])
        return [match["case"] for match in found["matches"]]

    assert order("1.9") == ["vector", "lasting"]
    assert order("2.4") == ["lasting", "vector"]


def test_says_so_when_nothing_fits(explain):
    code, out, _ = explain("KeyError: 'label'")
    assert (code, out[:8]) == (0, "No match")
    assert json.loads(explain("KeyError: 'label'", "--json")[1])["matches"] == []


def test_a_device_side_assert_gets_a_way_forward(explain):
    assert "on the CPU" in explain("RuntimeError: CUDA error: device-side assert triggered")[1]


def test_a_match_on_a_wrapping_line_alone_is_marked_as_a_guess(explain, root):
    write_case(
        root, "guessed", kind="user-error", top='wordings = ["device-side assert triggered"]'
    )
    pasted = "RuntimeError: CUDA error: device-side assert triggered"
    assert "many mistakes give this line. Run the same batch on the CPU" in explain(pasted)[1]
    guesses = [json.loads(explain(text, "--json")[1])["matches"][0] for text in (pasted, PASTED)]
    assert [match["guess"] for match in guesses] == [True, False]


def test_limit_names_the_cases_that_it_leaves_out(explain, root):
    write_case(root, "rarer", timeline=TIMELINE, kind="behaviour-change")
    assert "Less likely: rarer." in explain(PASTED, "--limit", "1")[1]
    assert len(json.loads(explain(PASTED, "--limit", "1", "--json")[1])["matches"]) == 1


def test_a_paste_cannot_drive_the_terminal(explain):
    _, out, _ = explain(PASTED.rstrip() + " \x1b]0;title\x07\u202e")
    assert "vector" in out
    assert not set(out) & set("\x1b\x07\u202e")


def test_a_bad_case_is_named_and_the_rest_still_answer(explain, root):
    (write_case(root, "bad") / "case.toml").write_text("format = ")
    code, out, err = explain(PASTED)
    assert code == 2
    assert "vector" in out
    assert "bad/case.toml" in err


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ([], "2>&1"),
        (["gone.log"], "gone.log: no such file"),
        ([PASTED * 9], "paste it"),
        (["--torch", "new"], "such as 2.4.1"),
    ],
)
def test_bad_input_gets_one_message(cli, root, arguments, remedy):
    done = cli("explain", *arguments, "--cases", root, input="\n")
    assert done.returncode == 2
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    assert remedy in done.stderr


@pytest.mark.parametrize(
    "arguments", [["explain"], ["diff", "1.6", "2.0"], ["report", "--html", "site"]], ids=str
)
def test_asking_imports_nothing_heavy(cli, root, arguments):
    done = cli(*arguments, "--cases", root, input=PASTED, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "torchcases.model.load" in imported
    assert not imported & {"torch", "pytest", "rattler"}


def whole(case, fragment):
    """Where releases word an error differently, the timeline has only their common part."""
    return next((wording for wording in case.wordings if fragment in wording), fragment)


def test_every_recorded_error_of_a_user_finds_its_case():
    cases = cases_in(ROOT / "cases")
    matcher = Matcher(cases)
    recorded = {
        (case.name, f"{entry.at}\n{entry.type}: {whole(case, entry.message)}")
        for case in cases
        for entries in case.timelines.values()
        for entry in entries
        if entry.message and case.kind == "user-error"
    }
    assert recorded
    lost = [
        (name, pasted)
        for name, pasted in sorted(recorded)
        if name not in [match.case.name for match in matcher.find(pasted)]
    ]
    assert not lost


def test_signs_and_labels_name_only_what_exists():
    known = {folder.name for folder in case_folders(ROOT / "cases")}
    known |= {f"hint:{hint.id}" for hint in all_hints()}
    known |= {f"causes:{error.id}" for error in all_common_errors()}
    known |= {f"name:{name.path}" for name in attributes()}
    parts = (ROOT / "benchmarks" / "pasted_errors").glob("*.toml")
    errors = [error for path in parts for error in tomllib.loads(path.read_text("utf-8"))["error"]]
    labels = {label for error in errors for label in error.get("right", ())}
    for error in all_common_errors():
        labels |= {*error.covers, *(cause.case for cause in error.causes if cause.case)}
    assert labels
    assert (labels | all_rules().keys()) - known == set()
