"""The table against torch's known history, its own format, and a real build."""

import pytest

from tests.support.project import MATRIX
from torchcases.surface.listing import list_names
from torchcases.surface.removals import Removal, removed_between, removed_in, removed_name
from torchcases.surface.table import TABLE, as_table, surface

release = MATRIX.version_named


def test_it_has_every_release_of_the_matrix():
    """After adding a release, run tools/surface_table.py."""
    assert surface().releases == MATRIX.listed()


def test_what_is_read_is_written_back_the_same():
    assert as_table(list(surface()), surface().releases) == TABLE.read_text()


@pytest.mark.parametrize(
    ("path", "releases"),
    [
        ("torch.nn.Linear", "1.0.1 onwards"),
        ("torch.compile", "2.0.0 onwards"),
        ("torch._six", "1.0.1 to 1.13.1"),
        ("torch.jit.script", "1.0.1 to 2.15.0"),
        ("torch.symeig", "1.0.1 to 1.13.1"),  # it only raises since, as does the next
        ("torch.Tensor.eig", "1.0.1 to 1.12.1"),
        ("torch.has_cuda", "1.1.0 onwards"),  # later releases serve it from `__getattr__`
        ("torch.cuda.amp.GradScaler.unscale_", "1.5.1 onwards"),  # it moved to a base class
    ],
)
def test_the_releases_of_a_name(path, releases):
    assert surface().in_words(surface().get(path).releases) == releases


@pytest.mark.parametrize(
    ("path", "keyword", "releases"),
    [
        ("torch.load", "mmap", "2.1.2 onwards"),
        ("torch.optim.lr_scheduler.StepLR", "verbose", "1.7.1 to 2.6.0"),
        ("torch.sort", "stable", "1.9.1 onwards"),
        ("torch.Tensor.std", "correction", "1.9.1 onwards"),
        ("torch.nn.functional.scaled_dot_product_attention", "scale", "2.1.2 onwards"),
        ("torch.sort", "no_such_keyword", "no release"),
    ],
)
def test_the_releases_of_a_keyword(path, keyword, releases):
    assert surface().in_words(surface().get(path).releases_taking(keyword)) == releases


def test_a_routine_with_kwargs_may_take_any_keyword():
    assert surface().get("torch.nn.LSTM").takes("anything", release("2.4")) is None


def test_a_name_that_only_raises_says_what_to_use():
    assert "torch.linalg.eigh" in surface().get("torch.symeig").instead


@pytest.mark.parametrize("path", ["torch.distributed.ProcessGroupNCCL", "torch._C._cuda_getDevice"])
def test_a_name_of_cuda_builds_is_not_removed_by_a_cpu_build(path):
    assert surface().get(path).is_in(release("2.11"))
    assert removed_name(path, release("2.11"), release("2.12")) is None


def test_what_goes_with_its_class_is_not_listed():
    paths = [each.path for each in removed_between(release("2.4"), release("2.16"))]
    assert [path for path in paths if path.startswith("torch.onnx.ExportOptions")] == [
        "torch.onnx.ExportOptions"
    ]


@pytest.fixture(scope="module")
def listing(old_build):
    return list_names(old_build, [name.path for name in surface()])


@pytest.mark.real
def test_a_real_build_has_the_names_that_the_table_gives_it(listing):
    there = {name.path for name in surface() if name.path in listing["names"]}
    assert there == {name.path for name in surface() if release("1.11") in name.releases}


@pytest.mark.real
def test_a_real_build_has_lost_nothing_since_itself(listing):
    assert removed_in(listing, release("1.11")) == []


@pytest.mark.real
def test_a_real_build_lacks_what_the_table_says(listing):
    found = removed_in(listing, release("1.7"))
    assert Removal("torch.rfft") in found
    assert found == removed_between(release("1.7"), release("1.11"))
