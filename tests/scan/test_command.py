"""What is listed for which releases, in what order and form, and with what exit code."""

import json

import pytest

from tests.support.timelines import timeline
from torchcases.project import Project

HEAD = "import torch\nimport torch.nn.functional as F\n"
EVERYTHING = HEAD + "F.relu(x, True)\nF.gelu(x, how)\nF.gelu(x, 'tanh')\ntorch.load(f)\nF.elu(x)\n"


@pytest.fixture(autouse=True)
def code(project):
    project.write("a.py", EVERYTHING)


def test_the_bugs_of_one_release_are_ranked_silent_first_and_then_likely_first(project):
    assert project.found("case", "file", "line", "confidence") == [
        ("silent", "a.py", 5, "likely"),
        ("silent", "a.py", 4, "possible"),
        ("a_crash", "a.py", 3, "likely"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("2.4", "2.6", {("new_default", "changed"), ("silent", "lost")}),
        ("2.6", "2.4", {("new_default", "changed"), ("silent", "gained")}),
        ("2.2", "2.5", set()),
        ("2.1.0", "2.2", {("gone_in_a_patch", "lost")}),
    ],
)
def test_with_to_only_what_changes_is_listed(project, old, new, expected):
    assert set(project.found("case", "change", torch=old, arguments=["--to", new])) == expected


@pytest.mark.parametrize(
    ("torch", "expected"),
    [("2.0", ["likely"]), ("2.1.0+cu121", ["possible"]), ("2.1", []), ("2.1.2", [])],
)
def test_a_patch_that_was_not_measured_may_still_have_an_earlier_bug(project, torch, expected):
    found = project.found("case", "confidence", torch=torch)
    assert [confidence for case, confidence in found if case == "gone_in_a_patch"] == expected


@pytest.mark.parametrize(("old", "new"), [("1.11", "2.6"), ("2.6", "1.11")])
def test_a_change_is_possible_from_a_release_before_its_timeline(project, old, new):
    history, trigger = timeline("2.0.0 ok, 2.6.0 pitfall"), '[[trigger]]\napi = "F.elu"\n'
    project.case("late", history, trigger, kind="behaviour-change")
    found = dict(project.found("case", "depends_on", torch=old, arguments=["--to", new]))
    assert found["late"] == "releases before 2.0.0, which were not measured, behave as it does"


def test_an_argument_that_is_set_elsewhere_is_named_beside_the_other_doubt(project):
    trigger = 'api = "F.elu"\nwhen = "inplace and alpha > 1"\ndepends_on = "it is long"\n'
    project.case("both", timeline("1.0.1 silent-bug"), f"[[trigger]]\n{trigger}")
    project.write("a.py", HEAD + "F.elu(x, 2, flag)")
    assert "a.py:3: possible: F.elu, if `inplace`\n" in project.scan()
    assert project.found("depends_on") == ["`inplace` holds, and it is long"]


def test_a_gpu_has_its_own_bugs_and_those_that_are_not_the_cpus_alone(project):
    trigger = '[[trigger]]\napi = "F.elu"\n'
    project.case("gpu", timeline("2.0.0 reported-bug", "cuda"), trigger)
    project.case("cpu", timeline("2.0.0 silent-bug"), f'devices = ["cpu"]\n{trigger}')
    assert set(project.found("case")) == {"cpu", "silent", "a_crash"}
    assert dict(project.found("case", "releases", arguments=["--device", "cuda"])) == {
        "gpu": "2.0.0 onwards; no fix is recorded (reported, not measured)",
        "silent": "2.0.0 to 2.5.1; fixed in 2.6.0 (measured on cpu only)",
        "a_crash": "1.0.1 onwards; no fix is recorded (measured on cpu only)",
    }


def test_the_text_has_a_paragraph_for_each_bug(project):
    assert project.scan().startswith("""\
Silent wrong results
--------------------

Something goes wrong [silent]
  Symptom   wrong result
  Releases  2.0.0 to 2.5.1; fixed in 2.6.0
  Remedy    `torchcases show silent` has a workaround.
  a.py:5: likely: F.gelu
  Only if   `approximate` holds at run time
  a.py:4: possible: F.gelu

Errors and crashes
""")


def test_many_possible_places_are_counted_unless_all_are_asked_for(project):
    project.write("a.py", HEAD + "F.gelu(x, how)\n" * 8 + "F.gelu(x, 'tanh')\n" * 8)
    assert project.scan().count(": likely:") == 8
    assert "and 3 more possible in 1 file, which --all lists" in project.out
    assert project.scan("--all").count(": possible:") == 8


@pytest.mark.parametrize(
    ("line", "arguments", "code"),
    [
        ("F.gelu(x)", [], 0),
        ("F.gelu(x, how)", [], 1),
        ("F.gelu(x, how)", ["--fail-on", "likely"], 0),
        ("F.gelu(x, 'tanh')", ["--fail-on", "likely"], 1),
        ("F.gelu(x, 'tanh')", ["--fail-on", "never"], 0),
        ("F.gelu(x, 'tanh')", ["--to", "2.6"], 0),
        ("torch.load(f)", ["--to", "latest"], 1),
        ("def broken(:", ["--fail-on", "likely"], 1),
        ("F.gelu(x)", ["--to", "9.9"], 2),
    ],
)
def test_exit_codes(project, line, arguments, code):
    project.write("a.py", HEAD + line)
    project.scan(*arguments)
    assert project.code == code


def test_a_missing_path_is_refused(project):
    project.scan(paths=["a.py", "b.py"])
    assert (project.code, project.out) == (2, "")
    assert "b.py: no such file or folder" in project.err


def test_a_folder_without_code_is_no_pass(project):
    project.write("empty/notes.txt", "")
    project.scan(paths=["empty"])
    assert project.code == 3


def test_a_case_without_triggers_is_named(project):
    project.case("bare", timeline("1.0.1 silent-bug"), "")
    assert "Not looked for, for want of a triggers.toml: bare." in project.scan()


def test_sarif_has_a_rule_and_a_place_for_each_result(project):
    project.write("a b/#.py", HEAD + "F.relu(x, True)")
    (run,) = json.loads(project.scan("--sarif"))["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["silent", "a_crash"]
    assert [result["level"] for result in run["results"]] == ["error", "warning", "error", "error"]
    assert run["results"][2]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/%23.py"},
        "region": {"startLine": 3},
    }


def test_a_files_name_stays_text(project):
    project.write("\x1b[2J##[error].py", EVERYTHING)
    assert "\x1b" not in project.scan()
    assert "##[" not in project.out + project.scan("--json")


def test_workers_find_what_one_process_does(project, cli):
    for number in range(40):
        project.write(f"many/{number}.py", EVERYTHING if number else "def broken(:")
    options = ["--torch", "2.4", "--cases", project.cases, "--json"]
    done = cli("scan", ".", *options, "--jobs", "2", cwd=project.root)
    assert json.loads(done.stdout) == project.report("--jobs", "1")


class TestVariants:
    TRIAGE = """
    [[bug]]
    title = "leaky_relu is wrong for a negative slope"
    link = "no report found"
    variants = ["every_x[F.leaky_relu-negative]"]
    [[intended]]
    reason = "It says so."
    variants = ["every_x[F.silu]"]
    """
    APIS = """
    [defaults]
    inputs = "[]"
    reference = "abs"
    ["F.leaky_relu"]
    edges.negative = "dict(negative_slope=-0.5)"
    ["F.silu"]
    ["F.mish"]
    ["nn.Mish"]
    """
    TIMELINES = """
    [[history]]
    cpu = ["1.0.1 to 2.1.2: ok", "2.2.2 to 2.5.1: wrong gradient", "2.6.0 to 2.16.0: ok"]
    variants = '''
    F.leaky_relu-negative 000000
    F.silu 000000
    F.mish 000000
    '''
    [[history]]
    cpu = ["1.0.1 to 2.16.0: ok"]
    variants = "nn.Mish 000000"
    """

    @pytest.fixture(autouse=True)
    def question(self, project, code):
        project.case("every_x", timeline("1.0.1 ok"), "")
        project.write("../cases/every_x/variants.toml", 'from = ["all"]\nedges = true\n')
        project.write("../cases/catalogue/apis/all.toml", self.APIS)
        project.write("../cases/catalogue/triage.toml", self.TRIAGE)
        own, timelines = Project(project.root.parent / "cases"), self.TIMELINES
        for variant in own.variants(own.cases(["every_x"])):
            timelines = timelines.replace(
                f"{variant.label} 000000", f"{variant.label} {variant.digest()}"
            )
        project.write("../cases/every_x/timelines.toml", timelines)

    @pytest.mark.parametrize(
        ("line", "expected"),
        [
            ("F.mish(x)", ["every_x[F.mish]"]),
            ("torch.nn.Mish()", []),
            ("F.silu(x)", []),
            ("F.leaky_relu(x, -1)", ["every_x[F.leaky_relu-negative]"]),
            ("torch.nn.LeakyReLU(-1)", ["every_x[F.leaky_relu-negative]"]),
            ("F.leaky_relu(x, 0.2)", []),
            ("F.leaky_relu(x)", []),
        ],
    )
    def test_a_failing_variant_brings_its_api_and_arguments(self, project, line, expected):
        project.write("a.py", HEAD + line)
        assert project.found("case") == expected

    @pytest.mark.parametrize(
        ("old", "new", "expected"),
        [("2.1", "2.4", ["gained"]), ("2.4", "2.6", ["lost"]), ("2.2", "2.4", [])],
    )
    def test_it_comes_and_goes_with_its_timeline(self, project, old, new, expected):
        project.write("a.py", HEAD + "F.mish(x)")
        assert project.found("change", torch=old, arguments=["--to", new]) == expected

    def test_its_case_can_narrow_it(self, project):
        project.write("../cases/every_x/triggers.toml", '[[variants]]\nwhen = "inplace"\n')
        project.write("a.py", HEAD + "F.mish(x)\nF.mish(x, True)")
        assert project.found("line", "confidence") == [(4, "possible")]
