"""The build hook: bundle the browser libraries, and put the page inside the wheel's package."""

import shutil
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout, and builds the libraries when it first serves.
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from fuzzyweb.assets import build_libraries
        from fuzzyweb.errors import FuzzywebError

        try:
            build_libraries()
        except FuzzywebError as error:
            # pip builds a wheel from a git URL. Without npm it then lacks only the page, and
            # `fuzzyweb serve` says so. A source archive is for others, so it must be whole.
            if self.target_name == "sdist" or shutil.which("npm"):
                sys.exit(str(error))
            self.app.display_warning(f"{error} Until then, everything but the page works.")
        if self.target_name == "wheel":
            build_data["force_include"] |= {n: f"fuzzyweb/{n}" for n in ("static", "templates")}
