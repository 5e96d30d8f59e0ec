"""The page's files: inside the package when installed, beside it in a checkout.

The build hook imports this module, so it needs the standard library alone.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from fuzzyweb.errors import FuzzywebError

_PACKAGE = Path(__file__).parent


def folder(name: Literal["templates", "static"]) -> Path:
    installed = _PACKAGE / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def build_libraries() -> None:
    """Make sure that static/vendor/ holds the page's libraries. A checkout bundles them itself."""
    root = folder("static").parent
    # Each command writes the file that is looked at last, so one that was cut off is run again.
    built, lock = root / "static/vendor/LICENSES.txt", root / "package-lock.json"
    is_packaged = root == _PACKAGE or (root / "PKG-INFO").exists()
    if is_packaged and built.exists():
        return
    if root == _PACKAGE:
        raise FuzzywebError(
            "The page needs its browser libraries, and this copy of fuzzyweb was installed from "
            "source without npm, which bundles them. Install Node.js 18 or newer with npm, then "
            "install fuzzyweb again with pip's --force-reinstall and --no-cache-dir. A built "
            "wheel or source archive needs no npm."
        )
    if _is_stale(built, lock, root / "scripts/build-vendor.js"):
        print("Building the page's libraries with npm.", file=sys.stderr)
        if _is_stale(root / "node_modules/.package-lock.json", lock):
            _npm(root, "ci", "--include=dev", "--no-audit", "--no-fund")
        _npm(root, "run", "build")


def _is_stale(product: Path, *sources: Path) -> bool:
    return not product.exists() or any(s.stat().st_mtime > product.stat().st_mtime for s in sources)


def _npm(root: Path, *arguments: str) -> None:
    npm = shutil.which("npm")
    if not npm:
        raise FuzzywebError(
            "Building fuzzyweb's page from source needs npm, which is not on the PATH. "
            "Install Node.js 18 or newer with npm, or use a built wheel."
        )
    # Standard output is for results, such as the server's address.
    if subprocess.run([npm, *arguments], cwd=root, stdout=2).returncode:
        raise FuzzywebError(f"`npm {' '.join(arguments)}` failed in {root}.")
