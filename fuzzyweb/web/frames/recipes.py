"""A recipe for a section is a function and its arguments, none of which ever changes.

So a section is built again only when its recipe differs from the last one, and it can be built in
a thread.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from fuzzyweb.learning.cancelling import CancelledError, while_wanted
from fuzzyweb.web import green
from fuzzyweb.web.failures import explained
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.state.tab import Tab


class Recipe(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def build(self) -> Any:
        return self.function(*self.arguments)


def recipe(function: Callable[..., Any], *arguments: Any) -> Recipe:
    return Recipe(function, arguments)


def _itself(value: Any) -> Any:
    return value


def ready(value: Any) -> Recipe:
    return recipe(_itself, value)


NOTHING = ready(None)


class Background:
    """A slow section, which is null until its latest recipe has been built in a thread.

    A recipe that is replaced within `delay` seconds is never built, and one that is replaced later
    is stopped. A `long` one always queues with the heavy jobs.
    """

    def __init__(
        self, tab: Tab, on_built: Callable[[], None], delay: float = 0, long: bool = False
    ) -> None:
        self._tab, self._on_built, self._delay, self._long = tab, on_built, delay, long
        self._wanted = self._built = self._result = NOTHING
        self._loop = Loop(lambda: self._wanted not in (NOTHING, self._built), self._build, period=0)

    def result(self, wanted: Recipe) -> Recipe:
        self._wanted = wanted
        self._loop.wake()
        return self._result if wanted == self._built else NOTHING

    def _build(self) -> None:
        def build_latest() -> tuple[Recipe, Recipe]:
            wanted = self._wanted
            try:
                value = while_wanted(lambda: self._wanted == wanted, wanted.build)
            except CancelledError:
                return NOTHING, NOTHING
            except Exception as error:
                explained(error)
                return wanted, NOTHING
            return wanted, recipe(lambda: value)  # not `ready`: arrays cannot be compared

        wanted = self._wanted
        green.sleep(self._delay)
        if wanted != self._wanted:
            return
        heavy = self._long or self._tab.workspace.heavy
        self._built, self._result = green.in_background(build_latest, heavy)
        self._on_built()
