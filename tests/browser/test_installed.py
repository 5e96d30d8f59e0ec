"""The wheel, built from the source archive and installed in a clean environment elsewhere."""

import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.data.shapes import homes, saved

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def elsewhere(wheel, tmp_path_factory):
    """Options that run a command with the installed program alone: no checkout, and no npm."""
    folder = tmp_path_factory.mktemp("elsewhere")
    venv.create(folder, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin" / "python")
    run(*pip, "install", "--no-compile", wheel)
    frame = homes(100)
    (folder / "homes.csv").write_text(saved(frame.assign(price=frame["área"] * 30)), "utf-8")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return {"cwd": folder, "env": {**variables, "PATH": str(folder / "bin")}}


def test_the_wheel_holds_one_package_with_its_libraries_licences(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"fuzzyweb"}
        assert b"socket.io-client" in archive.read("fuzzyweb/static/vendor/LICENSES.txt")


def test_the_installed_program_fits_and_reports(elsewhere):
    printed = run("fuzzyweb", "fit", "homes.csv", "--out", "model.json", **elsewhere)
    assert re.match("IF área IS .* THEN price IS", printed)
    assert "<h1>Rules for price</h1>" in run("fuzzyweb", "report", "model.json", **elsewhere)
    assert re.fullmatch(r"fuzzyweb [\d.]+\n", run("fuzzyweb", "--version", **elsewhere))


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
