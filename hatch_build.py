"""The wheel's build hook: bundle the browser libraries, and put the page inside the package."""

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
            sys.exit(str(error))
        build_data["force_include"] |= {n: f"fuzzyweb/{n}" for n in ("static", "templates")}
