import pytest

from tests.support.project import MATRIX
from torchcases.model.versions import parse_version


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2.4", "2.4.0"),
        ("v2.4.1", "2.4.1"),
        ("1.11.0.post2", "1.11.0"),
        ("2.16.0+cu132", "2.16.0"),
        ("2.17.0a0+git1234abc", "2.17.0"),
        ("2.17.0.dev20261224+cpu", "2.17.0.dev20261224"),
    ],
)
def test_only_the_release_and_the_night_are_kept(typed, meant):
    assert str(parse_version(typed)) == meant


@pytest.mark.parametrize("typed", ["", "2", "two", "2.4.1.1", "2.x", "1!2.4"])
def test_other_text_is_refused(typed):
    with pytest.raises(ValueError):
        parse_version(typed)


def test_order_is_numeric_and_nights_come_before_their_release():
    texts = ["1.9.1", "1.10.2", "2.16.0", "2.17.0.dev20261201", "2.17.0.dev20261224", "2.17.0"]
    assert [str(v) for v in sorted(map(parse_version, reversed(texts)))] == texts


def test_the_matrix_has_every_minor_once_with_exact_pins():
    releases = MATRIX.releases
    minors = [version.minor for version in releases]
    assert minors[:31] == [f"1.{n}" for n in range(14)] + [f"2.{n}" for n in range(17)]
    assert all(r.python.count(".") == r.numpy.count(".") == 2 for r in releases.values())
