"""The page's files: inside the package when installed, beside it in a checkout.

The wheel's build imports this module, so it needs the standard library alone.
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
    """Bundle the page's libraries into static/vendor/, unless they are there and up to date."""
    root = folder("static").parent
    if root == _PACKAGE:
        return
    lock = root / "package-lock.json"
    # Each command writes the file that is looked at last, so one that was cut off is run again.
    if _is_stale(root / "static/vendor/LICENSES.txt", lock, root / "scripts/build-vendor.js"):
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
