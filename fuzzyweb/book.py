"""The public rule book: thin methods over the packages below it."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload
from warnings import warn

import numpy as np
import pandas as pd

from fuzzyweb.data.decoding import text_of
from fuzzyweb.data.for_book import table_of
from fuzzyweb.data.forecasts import with_ahead, with_forecasts
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.exports import export
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.training import tuned
from fuzzyweb.pictures import charts, figures, notebook
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.asking.bounds import Bounds, bounds
from fuzzyweb.rules.asking.counterfactuals import counterfactuals
from fuzzyweb.rules.asking.doubts import doubts
from fuzzyweb.rules.asking.goals import goal_of
from fuzzyweb.rules.asking.intervals import LEVEL
from fuzzyweb.rules.asking.reasons import MOST_REASONS, reasons
from fuzzyweb.rules.asking.refits import interval_table
from fuzzyweb.rules.explaining import dataframes
from fuzzyweb.rules.explaining.dependence import input_effects
from fuzzyweb.rules.explaining.mismatch import misfits
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.explaining.waterfall import Waterfall, waterfall
from fuzzyweb.rules.faults import check
from fuzzyweb.rules.file_format import fis, fll, storage
from fuzzyweb.rules.monotone import monotone_breaks
from fuzzyweb.rules.rows.frames import named_frame
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.spelling import name_text
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text.parsing import parse_book
from fuzzyweb.rules.text.printing import book_text, no_rules_remark

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SYSTEMS = {".fis": (fis.OPENING, fis.read_fis), ".fll": (fll.OPENING, fll.read_fll)}


def _index_of(rows: Any, count: int) -> pd.Index:
    return rows.index if isinstance(rows, pd.DataFrame) else pd.RangeIndex(count)


class WaterfallPicture(Waterfall):
    """A waterfall that a notebook draws."""

    def plot(self) -> "Figure":
        return figures.figure_of([charts.waterfall_chart(self)], wide=True)

    def _repr_html_(self) -> str:
        return notebook.waterfall_html(self)


class RuleBook(FuzzySystem):
    """A model. What it prints is all that it computes with.

    `rows` may be a data frame, an array in the order of training, or one row as a dict or Series.
    """

    @classmethod
    def of(cls, system: FuzzySystem) -> Self:
        return cls(**{field.name: getattr(system, field.name) for field in fields(system)})

    def encode(self, rows: Any, warn: bool = True) -> Array:
        rows = self._with_made(rows)[0]
        return self.schema.encode(rows, self.inputs, self.columns, self.needed_inputs, warn)

    def _with_made(self, rows: Any) -> tuple[Any, Indices]:
        """A table with the made inputs that it lacks, and how far ahead each row is forecast."""
        if self.made.keys() & self.needed_inputs:
            frame = named_frame(rows, self.columns)
            if self.needed_inputs & self.made.keys() - match_names(self.made, frame.columns).keys():
                inputs, ahead = with_forecasts(self, table_of(frame), [])
                return inputs.set_axis(frame.index), ahead
        return rows, np.zeros(0, np.intp)

    def predict(self, rows: Any) -> np.ndarray:
        """A number for each row, a column for each of several targets, or a class."""
        return self.predictions(self.encode(rows))

    def predict_proba(self, rows: Any) -> Array:
        if not self.class_target:
            raise FuzzywebError("Only a rule book for classes gives probabilities.")
        return self.evaluate(self.encode(rows))

    def uncovered(self, rows: Any) -> np.ndarray:
        """True where OTHERWISE outweighs the rules, or a value is far outside training's range."""
        return self.is_uncovered(self.encode(rows))

    def doubts(self, rows: Any) -> pd.Series:
        """Why each row's prediction is doubtful, such as "age is blank", or "" if it is not."""
        rows, ahead = self._with_made(rows)
        return with_ahead(doubts(self, rows), ahead)

    def interval(self, rows: Any, level: float = LEVEL) -> pd.DataFrame:
        """`low` and `high`, between which this share of new rows lies. It needs refits on folds.

        Several targets have `low_NAME` and `high_NAME`. A forecast past the next row has none.
        """
        inputs, ahead = self._with_made(rows)
        table = interval_table(self, self.encode(inputs), level, ahead)
        return table.set_axis(_index_of(rows, len(table)))

    def reasons(self, rows: Any, most: int = MOST_REASONS) -> pd.DataFrame:
        """Each row's `result` and strongest rules, `reason_1` and so on, in words."""
        table = reasons(self, self.encode(rows), most)
        return table.set_axis(_index_of(rows, len(table)))

    def counterfactuals(
        self,
        row: Any,
        *,
        at_least: float | None = None,
        at_most: float | None = None,
        to: object = None,
        vary: Iterable[str] | None = None,
        output: object = None,
    ) -> pd.DataFrame:
        """Familiar rows that reach the goal, the fewest and least changes first.

        `attrs["notes"]` has a sentence for each, or says why there is none.
        """
        frame = named_frame(row, self.columns)
        if len(frame) != 1:
            raise FuzzywebError(f"counterfactuals takes one row, not {len(frame)}.")
        goal = goal_of(self, at_least, at_most, to, output)
        vary = self.changeable_inputs if vary is None else vary
        names = [vary] if isinstance(vary, str) else [*vary]
        found = counterfactuals(self, self.encode(frame)[0], goal, names)
        table = found.laid_over(self, frame)
        if not goal.judged(self, self.results(self.encode(table, warn=False)))[0].all():
            raise FuzzywebError(
                "The changed rows are not read as they were meant. Give plain numbers."
            )
        table.attrs = {"notes": found.sentences}
        return table

    def bounds(self, region: Mapping[str, Any] | None = None, output: object = None) -> Bounds:
        """The exact range of a book of effects, with a row that reaches each end.

        `region` gives an input one value, a number `(low, high)`, or a category a list of values.
        """
        given = {} if region is None else dict(region)
        return bounds(self, given, dataframes.output_place(self, output))

    def explain(self, row: Any) -> pd.DataFrame:
        """A line for each rule, for START or OTHERWISE, and for any hold to the target's range.

        The contributions add up to the prediction, before the link.
        """
        return dataframes.explanation(self, self.encode(row))

    def waterfall(self, row: Any, output: object = None) -> WaterfallPicture:
        """The steps from the base rule to one row's prediction, of the target or class `output`."""
        fall = waterfall(self, self.encode(row), dataframes.output_place(self, output))
        if np.isnan(fall.result):
            raise FuzzywebError(f"No rule fires for {name_text(fall.output)}, so it is blank.")
        return WaterfallPicture(**vars(fall))

    def contributions(self, rows: Any, output: object = None) -> pd.DataFrame:
        """A row for each row and a column for each rule, which add up to the prediction before
        the link.

        Of two classes it explains the second. Several targets or more classes
        give a group of columns each, unless `output` names one.
        """
        return dataframes.contributions(self, rows, output)

    def evidence(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> pd.DataFrame:
        """A line for each rule: how many rows it fits, what they show, and a verdict.

        Give it rows that training never saw. `groups` has a label for each row, the same for rows
        that are not independent, such as those of one patient or one month.
        """
        return dataframes.evidence(self, self.encode(X), y, sample_weight, groups)

    def monotone_breaks(self) -> list[str]:
        """Where the rules break a `monotone` promise, as those of an edited book may."""
        return monotone_breaks(self)

    def tuned(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A new book: the same rules, with their numbers fitted to these rows.

        It warns if the rules cannot fit them.
        """
        data = dataframes.observations(self, self.encode(X), y, sample_weight, None).usable()
        vocabulary = self.inputs, self.targets, self.columns
        book = tuned(Examples(*vocabulary, data.rows, data.values, data.weights), self)
        for sentence in misfits(book, data):
            warn(sentence, stacklevel=2)
        return self.of(book)

    def check(self) -> list[str]:
        """Sentences on holes, on rules and terms that never act, and on rules that conflict."""
        return check(self)

    def plot(self, rows: Any = None) -> "Figure":
        """Each input's effect over these rows, or over those that the book was fitted on.

        A book with neither shows its terms.
        """
        summary = read_summary(self)
        effects = summary.effects if summary else []
        if rows is not None:
            effects = input_effects(self, self.encode(rows))
        effect_charts, term_charts = charts.book_charts(self, effects)
        remark = "Give plot some rows." if self.rules else no_rules_remark(self)
        return figures.figure_of(effect_charts or term_charts, remark)

    def __str__(self) -> str:
        return book_text(self)

    def __repr__(self) -> str:
        return f"<RuleBook: {len(self.rules)} rules on {len(self.used_inputs)} inputs>"

    def _repr_html_(self) -> str:
        return notebook.book_html(self)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a whole book in the printed syntax, such as one written by hand."""
        return cls.of(parse_book(text))

    def save(self, path: str | PathLike[str]) -> None:
        storage.save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a model file, a .fis or .fll file, or printed rules in a .txt file."""
        with open(path, "rb") as file:
            return cls.loads(file.read(storage.MAX_BYTES + 1), Path(path).name)

    @classmethod
    def loads(cls, content: bytes | str, name: str = "") -> Self:
        """The same from a file's content. Its `name` counts only where the content is unclear."""
        storage.require_small(content)
        suffix = Path(name).suffix.lower()
        if content.lstrip()[:1] not in ("{", b"{", "", b"") or suffix in _SYSTEMS:
            text = text_of(content) if isinstance(content, bytes) else content
            suffix = next((own for own, (mark, _) in _SYSTEMS.items() if mark.search(text)), suffix)
            if suffix in _SYSTEMS:
                book = _SYSTEMS[suffix][1](text)
                storage.dumps(book)  # what opens must also save
                return cls.of(book)
            if suffix == ".txt" and not text.lstrip().startswith("{"):
                return cls.parse(text)
        return cls.of(storage.loads(content))

    @overload
    def export(self, format: Literal["fll", "fis", "c", "python", "sql"]) -> str: ...
    @overload
    def export(self, format: Literal["xlsx"]) -> bytes: ...
    @overload
    def export(self, format: str) -> str | bytes: ...
    def export(self, format: str) -> str | bytes:
        """The text of a "sql", "python", "c", "fll" or "fis" file, or the bytes of an "xlsx"."""
        return export(self, format)
