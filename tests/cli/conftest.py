import pytest

from fuzzyweb import RuleBook
from tests.cli.running import HOMES, QUICK, ROOMS, run
from tests.data.shapes import saved


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homes")
    (folder / "homes.csv").write_text(saved(HOMES), "utf-8")
    ROOMS.to_csv(folder / "rooms.csv", index=False)
    (folder / "wrong.txt").write_text("\nIF área IS hihg THEN price IS 1", "utf-8")
    return folder


@pytest.fixture(scope="module")
def fitted(folder):
    return run("fit", folder / "homes.csv", "--out", folder / "model.json")


@pytest.fixture
def book(folder, fitted, monkeypatch):
    monkeypatch.chdir(folder)
    return RuleBook.load("model.json")


@pytest.fixture
def fit(folder, tmp_path, monkeypatch):
    """Runs a quick fit, and gives the saved book and the lines of stderr."""
    monkeypatch.chdir(folder)

    def fit_file(*arguments):
        done = run("fit", *arguments, *QUICK, "--out", tmp_path / "m.json")
        assert done.returncode == 0, done.stderr
        return RuleBook.load(tmp_path / "m.json"), done.stderr

    return fit_file
