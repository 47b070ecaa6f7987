"""Subjects, their calls and the choice of draws, with no torch."""

from itertools import combinations

import pytest

from tests.conftest import ROOT
from torchcases.errors import FileError, UsageError
from torchcases.hunt.arguments import read_values, spellings_of
from torchcases.hunt.calls import call_text
from torchcases.hunt.planning import Planner
from torchcases.hunt.selection import selected
from torchcases.hunt.space import Space
from torchcases.hunt.subjects import Form, subjects_of
from torchcases.model.shard import Shard
from torchcases.variants.catalogue import Catalogue

FOLDER = ROOT / "cases/catalogue"


@pytest.fixture(scope="module")
def subjects():
    return subjects_of(Catalogue(FOLDER), "cpu")


def test_every_api_of_the_catalogue_is_a_spelling_of_a_subject(subjects):
    assert Catalogue(FOLDER).apis.keys() <= {name for each in subjects for name in each.spellings}


def test_a_keyword_selects_spellings(subjects):
    (found,) = selected(subjects, "tensor.SINH and not _", None)
    assert list(found.spellings) == ["Tensor.sinh"]


def test_a_keyword_selects_a_function_by_an_api_that_it_calls(subjects):
    assert "sampling.multinomial" in [s.name for s in selected(subjects, "torch.multinomial", None)]


@pytest.mark.parametrize(
    ("keyword", "message"),
    [("F.gelo", "Did you mean 'F.gelu'"), ("gelu and", "is no expression"), ("a (b)", "is no")],
)
def test_a_bad_keyword_is_refused(subjects, keyword, message):
    with pytest.raises(UsageError, match=message):
        selected(subjects, keyword, None)


def test_shards_add_up_to_all_subjects(subjects):
    shares = [selected(subjects, "", Shard(number, 3)) for number in (1, 2, 3)]
    assert sorted(each.name for share in shares for each in share) == sorted(
        s.name for s in subjects
    )


def own_subjects(folder, text):
    (folder / "subjects").mkdir()
    (folder / "subjects/mine.py").write_text(text)
    return subjects_of(Catalogue(folder), "cpu")


def test_a_function_is_a_subject_and_its_helper_is_not(tmp_path):
    text = "def twice(x):\n    return 2 * x\ndef power(x=np.ones(2), *, by=(2, 3)):\n"
    (subject,) = own_subjects(tmp_path, text + "    return twice(x) ** by\n")
    assert (subject.name, subject.values) == ("mine.power", {"by": ["3"]})


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("power(x)", "mine.py:1: an input of power has no value"),
        ("power(*, by=2)", "mine.py:1: by of power has no values"),
        ("transposed()", "mine.py:1: transposed would be defined twice"),
    ],
)
def test_a_bad_subject_is_refused(tmp_path, head, message):
    with pytest.raises(FileError, match=message):
        own_subjects(tmp_path, f"def {head}:\n    return 1\n")


@pytest.mark.parametrize(
    ("function", "code", "parameters", "values", "expected"),
    [
        ("torch.sum", "torch.sum", ["input", "dim"], {"dim": "0"}, "torch.sum(x, dim=0)"),
        ("torch.Tensor.sum", "torch.Tensor.sum", ["dim"], {"dim": "0"}, "x.sum(dim=0)"),
        ("lambda x: F.f(x, 2) + 1", "F.f", ["input", "k"], {"k": "3"}, "F.f(x, 3) + 1"),
        ("lambda x: F.f(x, x)", "F.f", ["*", "k"], {"k": "3"}, "F.f(x, x, k=3)"),
        ("lambda x: nn.L(c)(x)", "nn.L", ["size", "eps"], {"eps": "1"}, "nn.L(c, eps=1)(x)"),
        ("lambda x: use(F.f, x)", "F.f", ["a", "k"], {"k": "3"}, "use(F.f, x, k=3)"),
        ("F.f", "F.f", ["input"], {"out": "like(PLAIN)"}, "F.f(x, out=like(F.f(x)))"),
    ],
)
def test_a_value_goes_into_the_call_of_the_api(function, code, parameters, values, expected):
    call = call_text(Form(function, "[]", {}), code, ["x"], parameters, "cpu")
    assert call.text(values) == expected


def test_a_number_has_other_spellings():
    assert {"np.int64(2)", "torch.tensor(2)", "[2]", "2**63 - 1"} <= set(spellings_of("2"))


def test_every_value_of_a_parameter_is_an_expression():
    for values in read_values(FOLDER / "parameters.toml").values():
        assert all(compile(each, "value", "eval") for each in values)


STEPS = [((axis, value),) for axis in "abcdefgh" for value in "123"]


def planned(draws, accepts=lambda choices: True, seed="0", steps=STEPS, slow=()):
    planner, made = Planner(Space(steps, [], slow), seed, draws), []
    for each_round in planner.rounds():
        for draw in each_round:
            planner.learn(draw, is_accepted=accepts(draw.choices), is_broken=False)
            made.append(draw.choices)
    return made


def test_every_pair_is_drawn():
    drawn = {pair for choices in planned(150) for pair in combinations(choices, 2)}
    wanted = {(a, b) for (a,), (b,) in combinations(STEPS, 2) if a[0] != b[0]}
    assert wanted - drawn == set()


@pytest.mark.parametrize("draws", [1, 10, 300])
def test_as_many_distinct_draws_are_made_as_were_asked_for(draws):
    assert len(set(planned(draws, slow=[(("z", "1"),)]))) == draws


def test_the_seed_decides_the_draws():
    assert planned(100) == planned(100) != planned(100, seed="1")


def test_a_refused_value_is_not_drawn_again():
    made = planned(300, lambda choices: ("a", "1") not in choices)
    assert sum(("a", "1") in choices for choices in made) == 1


def test_a_value_that_needs_an_argument_is_drawn_with_it():
    vector, dim = ("rank", "(m,)"), ("dim=", "0")
    made = planned(300, lambda c: vector not in c or dim in c, steps=[*STEPS, (vector,), (dim,)])
    assert any({vector, dim} < set(choices) for choices in made)
