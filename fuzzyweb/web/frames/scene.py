"""What a tab has on show. Each area of the page plans its sections of a frame from this."""

from collections.abc import Callable
from dataclasses import dataclass

from fuzzyweb.book import RuleBook
from fuzzyweb.settings import Settings
from fuzzyweb.web.frames.recipes import Recipe
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.explained_row import ExplainedRow
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.searches import Changes, Region
from fuzzyweb.web.state.size_chart import SizeChart
from fuzzyweb.web.state.view import View


@dataclass(frozen=True)
class Scene:
    dataset: Dataset
    settings: Settings
    shown: ModelState
    worded: ModelState
    """The state to put into words: `shown`, or on a crowded server one a few steps older."""
    view: View
    focused: int | None
    """The number of the rule whose region is lit."""
    explained: ExplainedRow | None
    changes: Changes | None
    region: Region | None
    by: str | None
    size_chart: SizeChart | None
    tuned_from: RuleBook | None
    training: bool
    n_training: int
    """How many tabs are training on the whole server."""
    untouched: bool
    """Nothing has been learned, written or loaded yet."""
    settled: bool
    """The book on show is a result, and not a step on the way to one."""
    heavy: bool
    """Work on these rows could hold up other tabs."""
    later: Callable[[str, Recipe], Recipe]
    """For a slow section, by its name: null until the recipe has been built in a thread."""
