import shutil

import pytest

from tests.support.cases import write_case
from torchcases.errors import FileError
from torchcases.model.results import Results
from torchcases.project import Project
from torchcases.site import write_site


@pytest.fixture
def cases(tmp_path):
    for name in ("kept", "dropped"):
        write_case(tmp_path / "cases", name)
    return tmp_path / "cases"


def test_a_second_site_removes_its_own_old_pages_and_nothing_else(cases, tmp_path):
    site = tmp_path / "site"
    write_site(Results(), Project(cases), site)
    (site / "CNAME").write_text("example.org")
    (site / "case" / "notes.html").write_text("mine")
    shutil.copy(site / "case" / "dropped.html", site / "case" / "my_copy.html")
    shutil.rmtree(cases / "dropped")
    write_site(Results(), Project(cases), site)
    pages = {path.name for path in (site / "case").iterdir()}
    assert pages == {"kept.html", "notes.html", "my_copy.html"}
    assert (site / "CNAME").read_text() == "example.org"
    assert "dropped" not in (site / "index.html").read_text()


@pytest.mark.parametrize("name", ["index.html", "site.css", "case/kept.html", "case"])
def test_a_file_of_the_users_stops_everything(cases, tmp_path, name):
    mine = tmp_path / "site" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(FileError, match="another folder") as raised:
        write_site(Results(), Project(cases), tmp_path / "site")
    assert raised.value.path == mine
    assert [path for path in (tmp_path / "site").rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"


def test_a_link_is_never_written_through(cases, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(FileError):
        write_site(Results(), Project(cases), tmp_path / "site")
    assert not (tmp_path / "elsewhere").exists()
