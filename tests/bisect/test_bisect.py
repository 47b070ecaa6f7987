import pytest
from packaging.specifiers import SpecifierSet

from tests.support.cases import write_case
from tests.support.project import MATRIX
from tests.support.wheel_index import commit, day, night
from torchcases.builds import index as published
from torchcases.builds.store import Store
from torchcases.builds.targets import InterpreterTarget, ReleaseTarget
from torchcases.cli import main
from torchcases.model.versions import parse_version

FINE = "def work(): pass"


def fails(message):
    return f"def work(): raise RuntimeError({message!r})"


@pytest.fixture
def bisect(index, tmp_path, capsys):
    script = tmp_path / "script.py"
    script.write_text("import torch\ntorch.work()\n")

    def run(good, bad, *flags, subject=script):
        code = main(["bisect", str(subject), "--good", good, "--bad", bad, *map(str, flags)])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def releases(index, standin, monkeypatch):
    """releases(fixed_in) makes every release a stand-in. It gives the list of those installed."""

    def make(fixed_in):
        installed = []

        def acquire(target, *, discard=False):
            installed.append(target.label)
            fixed = target.version >= parse_version(fixed_in)
            work = FINE if fixed else fails(f"in the words of {target.label}")
            return InterpreterTarget(standin(target.label, extra=work), target.label).acquire()

        monkeypatch.setattr(ReleaseTarget, "acquire", acquire)
        return installed

    return make


def test_it_steps_around_a_missing_night_and_one_that_does_not_import(index, bisect):
    index.publish(night(8), FINE)
    index.publish(night(7), FINE)
    index.publish(night(5), "raise ImportError('no libtorch')")
    index.publish(night(4), fails("the first wording"))
    index.publish(night(3), fails("the second wording"))
    code, out, _ = bisect(f"nightly-{day(8)}", night(3), "--discard")
    assert code == 0
    assert f"last good: {night(7)}\n" in out
    assert f"first bad: {night(4)}\n" in out
    assert f"/compare/{commit(night(7))}...{commit(night(4))}\n" in out
    assert f"The change may have come with {night(5)}, which could not be tried" in out
    assert f"The index has no nightly for {day(6)}." in out
    assert f"To find that change, use --good {night(4)}." in out
    assert "This assumes one transition in the range. For more, use `torchcases sweep " in out
    assert Store().stored() == []


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [("2.16", "1.0", ("last bad", "first good")), ("1.0", "2.16", ("last good", "first bad"))],
)
def test_it_ends_on_a_patch_release_in_either_direction(index, bisect, releases, good, bad, words):
    for version in ("2.3.0", "2.3.1", "2.4.0", "2.4.1"):
        index.publish(version, folder="cpu")
    installed = releases(fixed_in="2.4.1")
    code, out, _ = bisect(good, bad)
    assert code == 0
    assert f"{words[0]}: 2.4.0\n" in out
    assert f"{words[1]}: 2.4.1\n" in out
    assert "https://github.com/pytorch/pytorch/compare/v2.4.0...v2.4.1\n" in out
    assert len(installed) <= 8


def test_it_says_so_when_patch_releases_cannot_be_listed(bisect, releases):
    releases(fixed_in="2.4.0")
    code, out, _ = bisect("2.4", "2.3")
    assert code == 0
    assert "first good: 2.4.1\n" in out
    assert "Patch releases between these two were not searched: the index answers HTTP 403" in out


def test_it_crosses_from_a_release_into_the_nights(index, bisect, releases):
    releases(fixed_in="1.0")
    index.publish(night(1), fails("it broke"))
    index.publish(night(0), fails("it broke"))
    code, out, _ = bisect("2.15", "nightly")
    assert code == 0
    assert f"first bad: {night(1)}\n" in out
    assert f"...{commit(night(1))}\n" in out
    assert "it keeps only the recent ones" in out


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (fails("the dtypes do not match"), fails("expected one dtype, got two")),
        ("import warnings\ndef work(): warnings.warn('this call is deprecated')", FINE),
    ],
    ids=["rewording", "lost warning"],
)
def test_it_finds_a_change_that_keeps_the_outcome(index, bisect, before, after):
    for age, work in ((3, before), (2, before), (1, after)):
        index.publish(night(age), work)
    code, out, _ = bisect(night(3), night(1))
    assert code == 0
    assert f"last good: {night(2)}\n" in out


def test_a_flaky_end_gives_no_boundary(index, bisect, tmp_path):
    once = f"def work(): os.mkdir({str(tmp_path / 'once')!r})"
    index.publish(night(1), once)
    index.publish(night(0), fails("it broke"))
    code, out, err = bisect(night(1), night(0))
    assert (code, out) == (1, "")
    assert f"the script is flaky on {night(1)}" in err


def test_a_case_is_bisected_by_the_chosen_script(index, bisect, tmp_path):
    cases = write_case(tmp_path / "cases", "job", fixed="import torch\ntorch.work()\n").parent
    index.publish(night(1), FINE)
    index.publish(night(0), fails("it broke"))
    ends = night(1), night(0), "--cases", cases
    code, _, err = bisect(*ends, subject="job")
    assert code == 2
    assert "there is no change to find" in err
    code, out, _ = bisect(*ends, "--script", "fixed", subject="job")
    assert code == 0
    assert f"first bad: {night(0)}\n" in out


@pytest.mark.parametrize(
    ("good", "bad", "code", "message"),
    [
        ("2.4", "2.4.1", 2, "are both 2.4.1"),
        ("all", "2.4", 2, "each take one build"),
        ("nighty", "2.4", 2, "Did you mean 'nightly'?"),
        (night(9), "nightly", 3, "has no nightly"),
    ],
)
def test_bad_ends_are_refused(index, bisect, good, bad, code, message):
    index.publish(night(0))
    status, out, err = bisect(good, bad)
    assert (status, out) == (code, "")
    assert message in err


def test_releases_are_listed_by_asking_for_ever_older_ones(monkeypatch):
    def newest(specifier, python):
        known = ["2.11.0", "2.11.1", "2.12.0", "2.12.1", *["9.0.0"] * (python == "3.13")]
        return max(map(parse_version, SpecifierSet(specifier).filter(known)), default=None)

    monkeypatch.delenv("TORCHCASES_TORCH_INDEX", raising=False)
    monkeypatch.setattr(published, "newest_release", newest)
    low, high = map(parse_version, ("2.11.0", "2.12.1"))
    assert list(map(str, published.releases_between(low, high, MATRIX))) == ["2.11.1", "2.12.0"]
    assert list(map(str, published.releases_between(high, None, MATRIX))) == ["9.0.0"]


def test_a_bug_that_hides_in_the_heap_is_bisected_where_it_shows(index, bisect, tmp_path):
    timeline = '[[cpu]]\nsince = "1.0.1"\noutcome = ["crash", "ok"]\nbug = true\n'
    case = write_case(tmp_path, "one", repro="import torch\ntorch.work()\n", timeline=timeline)
    strays = "import os\ndef work(): 'MALLOC_CHECK_' in os.environ and os.abort()"
    for age, work in ((3, FINE), (2, strays), (1, strays)):
        index.publish(night(age), work)
    code, out, err = bisect(night(3), night(1), "--cases", case, subject="one")
    assert code == 0, err
    assert f"first bad: {night(2)}\n" in out
