"""What a tab has on show. Each area of the page plans its sections of a frame from this."""

from collections.abc import Callable
from dataclasses import dataclass

from fuzzyweb.web.frames.recipes import Recipe
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.tab import Tab


@dataclass(frozen=True)
class Scene:
    tab: Tab
    """It goes on changing, so a recipe takes only values from it."""
    dataset: Dataset
    shown: ModelState
    worded: ModelState
    """The state whose book is on show: `shown`, or on a crowded server one a few steps older."""
    n_training: int
    """How many tabs are training on the whole server."""
    in_background: Callable[[str, Recipe], Recipe]
    """For a slow section, by its name: null until the recipe has been built in a thread."""
