"""fuzzyweb installed elsewhere without npm: from its source archive, and from a git URL."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The folder with the source archive and the wheel."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return folder


@pytest.fixture(scope="module")
def elsewhere(built, tmp_path_factory):
    """Options that run a command with the installed program alone: no checkout, and no npm."""
    folder = tmp_path_factory.mktemp("elsewhere")
    venv.create(folder, symlinks=True)
    (folder / "bin" / "git").symlink_to(shutil.which("git"))
    (wheel,) = metadata.distributions(path=[str(next(built.glob("*.whl")))])
    link_dependencies(wheel, Path(sysconfig.get_path("purelib", "venv", {"base": folder})))
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = {"cwd": folder, "env": {**variables, "PATH": str(folder / "bin")}}
    install(options, next(built.glob("*.tar.gz")))
    areas = (20 + 37 * row % 101 for row in range(100))
    rows = "".join(f"{area / 2},{area % 3},{area * 30}\n" for area in areas)
    (folder / "homes.csv").write_text(f"área,floor,price\n{rows}", "utf-8")
    return options


def link_dependencies(package, site):
    """Only those that are declared. Fetching and compiling them anew would take half a minute."""
    for needed in map(Requirement, package.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(needed.name)
            for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(distribution.locate_file(top))
            link_dependencies(distribution, site)


def install(options, *arguments):
    pip = (sys.executable, "-m", "pip", "--python", options["cwd"] / "bin" / "python")
    run(*pip, "install", *arguments, **options)


def assert_fits_and_reports(options):
    printed = run("fuzzyweb", "fit", "homes.csv", "--out", "model.json", **options)
    assert re.search("IF área IS .* THEN price ", printed)
    assert "Rules for price" in run("fuzzyweb", "report", "model.json", **options)
    run("fuzzyweb", "export", "model.json", "--out", "model.xlsx", **options)
    assert zipfile.is_zipfile(options["cwd"] / "model.xlsx")


def test_the_wheel_holds_one_typed_package_with_its_libraries_licences(built):
    with zipfile.ZipFile(next(built.glob("*.whl"))) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"fuzzyweb"}
        assert "fuzzyweb/py.typed" in archive.namelist()
        assert b"socket.io-client" in archive.read("fuzzyweb/static/vendor/LICENSES.txt")


def test_the_installed_program_fits_and_reports(elsewhere):
    assert_fits_and_reports(elsewhere)
    assert re.fullmatch(r"fuzzyweb [\d.]+\n", run("fuzzyweb", "--version", **elsewhere))


def test_from_a_git_url_all_but_the_page_works_and_serve_says_why(built, elsewhere, tmp_path):
    with tarfile.open(next(built.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path, filter="data")
    source = next(tmp_path.iterdir())
    (source / "PKG-INFO").unlink()
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add the source"]):
        run(*git, *command)
    install(elsewhere, "--no-deps", "--target", tmp_path / "site", f"git+{source.as_uri()}")

    from_git = {**elsewhere, "env": {**elsewhere["env"], "PYTHONPATH": str(tmp_path / "site")}}
    assert_fits_and_reports(from_git)
    command = ["fuzzyweb", "serve", "--port", "0", "--no-browser"]
    served = subprocess.run(command, capture_output=True, text=True, timeout=120, **from_git)
    assert served.returncode == 1
    assert re.fullmatch(r"Error: The page needs .* Install Node\.js .*\n", served.stderr)


def test_the_installed_page_trains(elsewhere, browser):
    command = ["fuzzyweb", "serve", "homes.csv", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **elsewhere) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            with browser.new_page() as page:
                page.goto(f"{address}?steps_per_frame=100")
                expect(page.locator("#status")).to_have_text("Ready", timeout=30_000)
                page.get_by_role("button", name="Train", exact=True).click()
                expect(page.locator("#status")).to_have_text("Finished", timeout=60_000)
                expect(page.locator("#rules")).to_contain_text("área")
        finally:
            server.terminate()
