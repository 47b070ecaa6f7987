"""`pytest cases`, on a stand-in torch."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.cases import BUG, FAILS, LATER, PASSES, write_case

pytestmark = pytest.mark.dependencies


@pytest.fixture
def cases(tmp_path):
    return tmp_path / "our cases"


@pytest.fixture
def bare_pytest(python_m, cases, standin):
    python = standin()
    return lambda *more, **how: python_m(
        "pytest", "-p", "torchcases.plugin", f"--python={python}", *more, **how
    )


@pytest.mark.parametrize(
    ("selection", "chosen"),
    [
        (
            [""],
            [
                "a/case.toml::repro",
                "a/case.toml::fixed",
                "b/case.toml::repro",
                "b/case.toml::fixed",
            ],
        ),
        (["b"], ["b/case.toml::repro", "b/case.toml::fixed"]),
        (["b/case.toml::fixed[2.13.0-cpu]"], ["b/case.toml::fixed"]),
        (["", "-k", "repro"], ["a/case.toml::repro", "b/case.toml::repro"]),
        (["", "--tag", "rnn"], ["b/case.toml::repro", "b/case.toml::fixed"]),
        (["", "-m", "not rnn"], ["a/case.toml::repro", "a/case.toml::fixed"]),
    ],
)
def test_pytest_selects_by_folder_id_keyword_and_tag(bare_pytest, cases, selection, chosen):
    write_case(cases, "a")
    toml = write_case(cases, "b") / "case.toml"
    toml.write_text(toml.read_text().replace("autograd", "rnn"))
    done = bare_pytest(f"our cases/{selection[0]}", *selection[1:], "--collect-only", "-q")
    ids = [line for line in done.stdout.splitlines() if "::" in line]
    assert ids == [f"our cases/{item}[2.13.0-cpu]" for item in chosen]


def test_xdist_gives_one_results_file_and_one_junit_file(bare_pytest, cases, tmp_path):
    write_case(cases, "bug", repro=FAILS, timeline=BUG)
    write_case(cases, "broke", repro=PASSES, fixed=FAILS)
    write_case(cases, "later", timeline=LATER)
    done = bare_pytest(cases, "-n", "2", "--json=r.json", "--junitxml=j.xml")
    assert done.returncode == 1
    assert "1 failed, 2 passed, 2 skipped, 1 xfailed" in done.stdout
    (only,) = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert (only["build"]["version"], only["device"], len(only["results"])) == ("2.13.0", "cpu", 6)
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["6", "1", "3"]


def test_pytest_is_not_green_when_every_case_is_skipped(bare_pytest, cases):
    write_case(cases, "later", timeline=LATER)
    assert bare_pytest(cases).returncode == pytest.ExitCode.NO_TESTS_COLLECTED


def test_pytest_says_when_a_variable_may_have_left_cases_out(bare_pytest, cases):
    write_case(cases, "good")
    write_case(cases, "bad", repro=FAILS)
    done = bare_pytest(cases, env={"PYTEST_ADDOPTS": "-k good"})
    assert "PYTEST_ADDOPTS=-k good applied to this run" in done.stdout


def test_pytest_refuses_an_unwritable_output_before_it_runs(bare_pytest, cases, tmp_path):
    write_case(cases, "one")
    (tmp_path / "file").touch()
    done = bare_pytest(cases, "--junitxml=file/j.xml")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "file/j.xml: cannot be written" in done.stderr
