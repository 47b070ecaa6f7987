import pytest

from torchcases.model.results import Results


@pytest.fixture
def cases(tmp_path):
    return tmp_path / "our cases"


@pytest.fixture
def run(cli, cases, standin, tmp_path):
    python = standin()

    def go(*arguments):
        done = cli("run", "--cases", cases, "--python", python, "--json", "r.json", *arguments)
        if (tmp_path / "r.json").exists():
            done.results = {(r.case, r.script): r for _, r in Results.read(tmp_path / "r.json")}
        return done

    return go
