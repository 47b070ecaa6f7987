"""Recording, linting and asking about variants, on a stand-in torch."""

import json

import pytest

from tests.support.cases import write_case
from tests.support.gpu import HOPPER
from tests.support.wheel_index import night
from tests.variants.conftest import TORCH
from tests.variants.test_run import at_zero
from torchcases.worker.processes import read_proc

ENTRIES, QUESTION = "catalogue/apis/numbers.toml", "every_number/variants.toml"


def history(suite, label):
    lines = dict(line.split("  ") for line in suite.cli("list", "--variants").stdout.splitlines())
    return lines[f"every_number[{label}]"]


@pytest.fixture
def came_and_went(new_suite):
    changes = {"2.10.0": "del negate", "2.11.0": "", "2.12.1": at_zero("return 7"), "2.13.0": ""}
    new_suite.record(*(new_suite.torch(change, version) for version, change in changes.items()))
    return new_suite


def test_a_timeline_starts_where_the_fix_first_passes(came_and_went):
    assert history(came_and_went, "torch.negate") == "cpu 2.11.0 to 2.13.0: ok"
    assert (
        history(came_and_went, "torch.negate-zero") == "cpu 2.11.0: ok, 2.12.1: wrong, 2.13.0: ok"
    )
    assert (came_and_went.case / "timelines.toml").read_text().count("[[history]]") == 3
    assert (
        "torch.negate" not in came_and_went.run(came_and_went.torch("del negate", "2.10.0")).results
    )


def test_a_release_between_two_listed_ones_may_do_as_either_does(came_and_went):
    for change in ("", at_zero("return 7")):
        assert came_and_went.run(came_and_went.torch(change, "2.12.0")).returncode == 0
    assert came_and_went.run(came_and_went.torch(at_zero("os.abort()"), "2.12.0")).returncode == 1


@pytest.mark.skipif("avx512f" not in read_proc("cpuinfo"), reason="needs a processor with AVX-512")
@pytest.mark.parametrize("faulty", ["avx2", None])
def test_a_failure_of_one_kind_of_kernel_is_recorded_with_both_states(new_suite, faulty):
    fault = f"return 7 if os.environ.get('ATEN_CPU_CAPABILITY') == {faulty!r} else 0"
    new_suite.record(new_suite.torch(at_zero(fault)))
    assert history(new_suite, "torch.negate-zero") == "cpu 2.13.0: ok or wrong"


def test_diff_and_the_page_of_bugs_know_a_regression(came_and_went):
    found = json.loads(came_and_went.cli("diff", "2.11", "2.12", "--json").stdout)["variants"]
    name = "every_number[torch.negate-zero]"
    assert found == [{"variant": name, "change": "gained", "before": "ok", "after": "wrong"}]
    assert f"- {name}: wrong, then ok" in came_and_went.cli("diff", "2.12", "2.13").stdout
    page = came_and_went.cli("list", "--variants", "--markdown").stdout
    assert f"| 2.12.1 | wrong | `{name}` | torch.negate |" in page


def test_a_new_entry_is_all_that_one_command_records(suite):
    suite.edit(ENTRIES, '["torch.negate"]', '["torch.same"]\nreference = "abs"\n["torch.negate"]')
    done = suite.record(suite.torch("same = abs"))
    assert "recorded (2 variants on cpu" in done.stdout
    assert "timelines.toml" not in suite.cli("lint").stdout


def test_a_regression_is_recorded_only_on_request(suite):
    command = ["--all", suite.torch(at_zero("return 7"), "2.17.0.dev20261224")]
    refused = suite.record(*command)
    assert refused.returncode == 1
    assert "1 variant got worse, such as every_number[torch.negate-zero]" in refused.stderr
    assert suite.record(*command, "--accept-regression").returncode == 0
    assert history(suite, "torch.negate-zero").endswith("2.17.0.dev20261224: wrong")


def test_a_live_failure_needs_a_ruling_and_a_ruling_needs_a_failure(new_suite):
    new_suite.record(new_suite.torch(at_zero("return 7")))
    assert "says nothing of 1 failure" in new_suite.cli("lint").stdout
    ruling = (
        '[[bug]]\ntitle = "Seven"\nlink = "no report found"\nvariants = ["*negate*", "*twice*"]'
    )
    new_suite.write("catalogue/triage.toml", ruling)
    problems = new_suite.cli("lint").stdout
    assert "says nothing" not in problems
    assert "triage.toml:4: *twice* matches no variant that fails" in problems


def test_a_drop_holds_for_the_releases_that_it_names(came_and_went):
    drop = '[[dropped]]\nreason = "Unsteady."\nbefore = "2.13.0"\nvariants = ["*-zero]"]'
    came_and_went.write("catalogue/triage.toml", drop)
    for version, runs in {"2.12.1": False, "2.13.0": True}.items():
        results = came_and_went.run(came_and_went.torch(version=version)).results
        assert ("torch.negate-zero" in results) == runs


def test_a_gpus_results_become_its_timeline(suite):
    python = suite.torch(at_zero("return 7"), "2.16.0", card=HOPPER)
    suite.record(suite.torch(version="2.16.0"))
    assert suite.run(python, "--device=cuda").returncode == 1
    assert suite.record("--from=r.json").returncode == 1
    assert suite.record("--from=r.json", "--accept-regression").returncode == 0
    assert suite.run(python, "--device=cuda").odd == {"torch.negate-zero": "known-bug"}


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (
            ENTRIES,
            'reference = "lambda',
            'refrence = "lambda',
            ":11: unknown key 'refrence'. Did you",
        ),
        (ENTRIES, 'reference = "lambda x: -x"', "", ":10: reference is missing"),
        (
            ENTRIES,
            "x: -x",
            "x: -",
            ":11: torch.negate: reference is not an expression in Python 3.7",
        ),
        (ENTRIES, "x: -x", "x: (y := -x)", ":11: torch.negate: reference is not an expression"),
        (ENTRIES, "x: -x", "x: minus(x)", ":10: torch.negate: even the fixed twin fails"),
        (ENTRIES, "x: -x", "x: 99", ":10: torch.negate: even the fixed twin fails"),
        (ENTRIES, '"doubled"', '"abs"', ":5: torch.double: even the fixed twin fails"),
        (ENTRIES, '["torch.negate"]', "[torch.negate]", "'torch' names no API. Write it in quotes"),
        (
            ENTRIES,
            '"torch.twice"',
            '"torch.negate"',
            ":10: torch.negate: is in numbers.toml already",
        ),
        (ENTRIES, "edges.shifted", 'edges."a-b"', "'a-b' goes into ids"),
        (QUESTION, '"numbers"', '"number"', ":1: from cannot be 'number'. Did you mean 'numbers'?"),
        (QUESTION, "[number]", "[numbr]", ":7: the scripts do not assign 'numbr'. Did you mean"),
        (QUESTION, '"0"', "0", ":8: number holds 0, which is not text"),
        (QUESTION, "edges = true", "edge = true", ":2: unknown key 'edge'"),
    ],
)
def test_a_bad_file_gets_one_message_with_its_line(new_suite, file, old, new, words):
    new_suite.edit(file, old, new)
    done = new_suite.record()
    assert done.returncode == 2
    (line,) = (line for line in done.stderr.splitlines() if line.startswith("torchcases:"))
    assert line.startswith(f"torchcases: cases/{file}")
    assert words in line


def add_question_without_reference(suite):
    script = (
        "import torch\nnumber = 2\ninputs = []\nfunction = abs\n# Forward.\nfunction(*inputs)\n"
    )
    write_case(suite.root, "every_call", repro=script, fixed=script)
    suite.write("every_call/variants.toml", 'from = ["numbers"]')


@pytest.mark.parametrize("reference", ["x: 99", "x: 1 // 0"])
def test_a_bad_reference_is_refused_though_another_question_passes(new_suite, reference):
    add_question_without_reference(new_suite)
    new_suite.edit(ENTRIES, "x: -x", reference)
    assert "torch.negate: even the fixed twin fails" in new_suite.record().stderr


def test_a_reference_that_was_edited_into_a_wrong_one_is_refused(new_suite):
    add_question_without_reference(new_suite)
    new_suite.record()
    new_suite.edit(ENTRIES, "x: -x", "x: 99")
    assert "torch.negate: even the fixed twin fails" in new_suite.record().stderr


def test_a_new_edge_that_torch_never_takes_is_refused(suite):
    suite.edit(ENTRIES, 'x: -x"', 'x: -x"\nedges.typo = "dict(shfit=1)"')
    assert "`torchcases show 'every_number[torch.negate-typo]'`" in suite.record().stderr


def test_a_question_that_does_not_suit_an_api_can_be_recorded_and_changed(suite):
    add_question_without_reference(suite)
    for script in ("repro.py", "fixed.py"):
        suite.edit(f"every_call/{script}", "(*inputs)", "(*inputs, shift=1)")
    assert suite.record().returncode == 0
    suite.edit("every_call/repro.py", "shift=1", "shift=2")
    assert suite.record("every_call", suite.torch()).returncode == 0


def test_coverage_names_what_the_catalogue_lacks(suite):
    suite.write(
        "catalogue/excluded.toml",
        '[[excluded]]\nreason = "No."\napis = ["Tensor.*", "*.{ones,get_*}"]',
    )
    assert suite.cli("coverage", suite.torch()).returncode == 0
    done = suite.cli("coverage", suite.torch("def brand_new(): pass"))
    assert done.returncode == 1
    assert done.stdout.endswith("Neither in the catalogue nor excluded: torch.brand_new\n")


def test_bisect_takes_a_variants_id(suite, index):
    for age in (4, 3, 2, 1):
        index.publish(night(age), TORCH + (at_zero("return 7") if age < 3 else ""))
    ends = ["--good", night(4), "--bad", night(1)]
    done = suite.cli("bisect", "every_number[torch.negate-zero]", *ends)
    assert f"first bad: {night(2)}\n  wrong" in done.stdout
