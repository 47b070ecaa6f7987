"""The version, the library and the missing name that a paste tells of."""

import pytest

from tests.explain.pastes import LIBRARIES, MISSING, VERSIONS
from torchcases.explain.names import missing_name
from torchcases.explain.reading import read_error, version_in


@pytest.mark.parametrize(("text", "version"), VERSIONS.items())
def test_only_a_statement_of_the_installed_version_is_read(text, version):
    assert version_in(text) == version


@pytest.mark.parametrize(("frames", "place"), LIBRARIES.items())
def test_the_last_frame_outside_torch_decides_whose_call_failed(frames, place):
    library = read_error(f"{frames}\nRuntimeError: no").library
    assert (library and library.place) == place


@pytest.mark.parametrize(("text", "name"), MISSING.items())
def test_a_missing_name_is_looked_up_only_if_it_is_torchs(text, name):
    missing = missing_name(read_error(text))
    assert (missing and missing.name) == name


@pytest.mark.parametrize(
    ("name", "torch", "verdict"),
    [
        ("concatenate", "1.12.1", "Your torch 1.12.1 lacks it. It is in 1.13 onwards. Upgrade"),
        ("concatenate", "1.13.0", "Your torch 1.13.0 has it, so check which torch"),
        ("gesv", "", "It is in 1.0 to 1.1, and was then removed."),
        ("ones", "", "It is in 1.0 onwards. So a file or folder of your own named torch"),
    ],
)
def test_a_missing_name_gets_its_releases_and_a_remedy(name, torch, verdict):
    missing = missing_name(read_error(f"AttributeError: module 'torch' has no attribute '{name}'"))
    assert missing.verdict.in_words(torch).startswith(verdict)
