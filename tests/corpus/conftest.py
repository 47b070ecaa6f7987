import pytest

from tests.conftest import ROOT
from tests.support.project import cases_in


@pytest.fixture(scope="session")
def cases():
    found = cases_in(ROOT / "cases")
    assert found
    return found
