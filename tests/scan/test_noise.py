"""What the default output leaves out, and what it must not."""

import pytest

from tests.scan.test_matching import HEAD, LIKELY, POSSIBLE, confidence
from tests.support.timelines import timeline

BUG = timeline("1.0.1 silent-bug")
MISH = '[[trigger]]\napi = "F.mish"\ndepends_on = "it is so"\n'


@pytest.fixture(autouse=True)
def script(project):
    project.write("a.py", HEAD + "F.mish(x)")


class TestFixedBugs:
    @pytest.fixture(autouse=True)
    def case(self, project):
        project.case("ends", timeline("1.0.1 silent-bug, 2.6.0 ok"), MISH)

    def test_they_are_a_count(self, project):
        assert "Fixed by the move: 1 bug in 1 place." in project.scan("--to", "2.6")
        assert "a.py:4" not in project.out

    def test_all_lists_them(self, project):
        assert "a.py:4" in project.scan("--to", "2.6", "--all")

    def test_an_error_that_ends_fails_nothing(self, project):
        project.case("accepted", timeline("1.0.1 error, 2.6.0 ok"), MISH)
        assert "Fixed by the move: 2 bugs in 2 places." in project.scan("--to", "2.6")
        assert project.code == 0


class TestRareBugs:
    @pytest.fixture(autouse=True)
    def case(self, project):
        project.case("odd", BUG, f"rare = true\n{MISH}")

    def test_they_are_counted_and_named(self, project):
        assert "1 bug in 1 place (odd). --all lists them." in project.scan()
        assert "a.py:4" not in project.out

    def test_all_and_json_list_them(self, project):
        assert "a.py:4: possible: F.mish" in project.scan("--all")
        assert project.found("case", "rare") == [("odd", True)]

    @pytest.mark.parametrize(("flags", "expected"), [([], 0), (["--fail-on", "rare"], 1)])
    def test_they_fail_only_on_request(self, project, flags, expected):
        project.scan(*flags)
        assert project.code == expected

    def test_one_that_the_code_shows_is_not_rare(self, project):
        project.case("seen", BUG, 'rare = true\n[[trigger]]\napi = "F.mish"\n')
        assert "a.py:4: likely: F.mish" in project.scan()


class TestUnused:
    @pytest.fixture(autouse=True)
    def cases(self, project):
        project.case("half", BUG, f'needs = ["float16 or bfloat16", "compile"]\n{MISH}')
        project.case("kernel", BUG, f'devices = ["cpu"]\n{MISH}')

    @pytest.mark.parametrize(
        ("unused", "expected"),
        [
            (["float16"], ["half", "kernel"]),
            (["float16", "bfloat16"], ["kernel"]),
            (["compile"], ["kernel"]),
            (["cuda"], ["half", "kernel"]),
            (["cpu"], ["half"]),
        ],
    )
    def test_a_bug_needs_one_feature_of_each_group(self, project, unused, expected):
        project.write("pyproject.toml", f"[tool.torchcases.scan]\nunused = {unused}\n")
        assert project.found("case") == expected

    def test_the_flag_does_the_same_and_what_it_rules_out_is_counted(self, project):
        assert "1 ruled out by what you do not use" in project.scan("--unused", "compile")

    def test_it_hides_nothing_likely(self, project):
        project.case("sure", BUG, 'needs = "compile"\n[[trigger]]\napi = "F.mish"\n')
        assert "sure" in project.found("case", arguments=["--unused", "compile"])

    def test_a_misspelt_feature_is_refused(self, project):
        project.write("pyproject.toml", '[tool.torchcases.scan]\nunused = ["flaot16"]\n')
        project.scan()
        assert project.code == 2
        assert "Did you mean 'float16'?" in project.err

    def test_scanning_for_an_unused_device_is_pointed_out(self, project):
        assert "does not use cpu. Check --device." in project.scan("--unused", "cpu")


OPTIMIZER = "class A(torch.optim.Optimizer):\n    pass\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x.clamp(0, 1)", POSSIBLE),
        ("x.clamp(0, 1).numpy()", None),
        ("x.clamp(0, 1).detach().numpy()", POSSIBLE),
        ("x.detach().clamp(0, 1)", None),
        ("with torch.no_grad():\n    x.clamp(0, 1)", None),
        ("with torch.no_grad():\n    pass\nx.clamp(0, 1)", POSSIBLE),
        ("with torch.no_grad():\n    def f():\n        x.clamp(0, 1)", POSSIBLE),
        ("@torch.inference_mode()\ndef f():\n    x.clamp(0, 1)", None),
        ("@torch.no_grad()\ndef f():\n    with torch.enable_grad():\n        x.clamp(0)", POSSIBLE),
        (f"{OPTIMIZER}def step(x):\n    x.clamp(0, 1)", None),
        (f"{OPTIMIZER}x.clamp(0, 1).sum().backward()", POSSIBLE),
    ],
)
def test_a_bug_in_a_gradient_needs_one(code, expected):
    assert confidence("clamp_grad_boundary", HEAD + code) == expected


def test_a_layer_that_is_built_without_gradients_may_be_trained():
    code = f"{HEAD}with torch.no_grad():\n    layer = nn.Hardswish()"
    assert confidence("hardswish_grad_boundary", code) == POSSIBLE


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("model = torch.load(f)", LIKELY),
        ("with open(p) as f:\n    m = torch.load(f)\nm.rnn.flatten_parameters()", LIKELY),
        ("m = torch.load(f).to(device)\nm.eval()", LIKELY),
        ("m = torch.load(f) if resume else Net()\nm(x)", LIKELY),
        ("m = torch.load(f)\nm.eval()\nif hasattr(m, 'kind'):\n    m.kind", LIKELY),
        ("torch.load(f)['args'].lr", LIKELY),
        ("torch.from_numpy(torch.load(f)[1:])", LIKELY),
        ("model = torch.load(f)\nmodel['epoch']", POSSIBLE),
        ("state = torch.load(f)\nstate.pop('a').half()", POSSIBLE),
        ("m = torch.load(f)\nm.state_dict() if hasattr(m, 'state_dict') else m", POSSIBLE),
        ("torch.serialization.add_safe_globals([Net])\nmodel = torch.load(f)", POSSIBLE),
        ("with torch.serialization.safe_globals([Net]):\n    model = torch.load(f)", None),
        ("model = torch.load(f, weights_only=flag)", None),
    ],
)
def test_loading_what_is_used_as_an_object_is_likely_to_fail(code, expected):
    assert confidence("load_checkpoint_with_namespace", HEAD + code) == expected


@pytest.mark.parametrize(("name", "expected"), [("torch.amp", POSSIBLE), ("torch.cuda.amp", None)])
def test_a_remedy_that_is_another_spelling_is_no_finding(name, expected):
    assert confidence("amp_grad_scaler_too_new", f"{HEAD}{name}.GradScaler()") == expected
