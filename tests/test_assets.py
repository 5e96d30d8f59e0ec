import os

import pytest

from fuzzyweb import FuzzywebError, assets


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A checkout whose libraries are built, on a machine without npm."""
    for name in ("package-lock.json", "scripts/build-vendor.js", "static/vendor/LICENSES.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(assets, "_PACKAGE", tmp_path / "fuzzyweb")
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def test_npm_is_asked_for_only_when_the_libraries_are_out_of_date(checkout):
    assets.build_libraries()
    os.utime(checkout / "static/vendor/LICENSES.txt", (0, 0))
    with pytest.raises(FuzzywebError, match="needs npm"):
        assets.build_libraries()


def test_a_source_archive_keeps_its_libraries_whatever_dates_unpacking_gave_them(checkout):
    os.utime(checkout / "static/vendor/LICENSES.txt", (0, 0))
    (checkout / "PKG-INFO").touch()
    assets.build_libraries()
    (checkout / "static/vendor/LICENSES.txt").unlink()
    with pytest.raises(FuzzywebError, match="needs npm"):
        assets.build_libraries()
