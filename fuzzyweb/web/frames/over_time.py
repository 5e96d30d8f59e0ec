"""The section of a frame that draws predicted and actual over time."""

from typing import Any

import numpy as np
import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation import wording
from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.spelling import counted, listed, name_text
from fuzzyweb.rules.variables import UNSEEN, label_text
from fuzzyweb.web.frames.review import judged_rows
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState

MOST_TIMES = 600
MOST_GROUPS = 24

_FEWEST_TIMES = 3  # of a typical group, for it to have a line of its own
_GAP = 1.75  # times the usual step; a longer one breaks the line
_UNITS = (86_400, 3600, 60, 1)  # seconds


def over_time(dataset: Dataset, state: ModelState, output: int) -> dict[str, Any] | None:
    """Of the rows that the review judges. None if they have no order in time."""
    book, split, task = state.book, dataset.rows, dataset.rows.task
    if not task or not (task.dates is not None or dataset.series or task.split == "latest"):
        return None
    part, label = judged_rows(state, split)
    numbers = part.row_numbers
    rows = pd.DataFrame(
        {
            "place": np.arange(len(part)),
            "at": numbers if task.dates is None else task.dates.loc[numbers].array,
            "group": "" if task.groups is None else task.groups.loc[numbers].array,
        }
    ).dropna(subset="at")
    if rows.empty:
        return None
    counts = rows.groupby("group")["at"].nunique().sort_values(ascending=False, kind="stable")
    is_grouped = task.groups is not None and counts.median() >= _FEWEST_TIMES
    lines = [
        {"group": label_text(group), **_line(book, part, rows[rows["group"] == group], output)}
        for group in counts.index[: MOST_GROUPS * is_grouped].sort_values()
    ]
    caption = f"{wording.counts_label(label)}."
    if any(made.source in book.result_names for made in book.made.values()):
        caption += " Each prediction knows the true values before it."
    if len(counts) > len(lines) > 0:
        caption += f" The {len(lines)} longest of {counted(len(counts), 'group')} are on offer."
    return {
        "time": "row" if task.dates is None else listed(task.roles.time),
        "name": book.result_names[output * (not book.class_target)],
        "grouped_by": name_text(str(task.groups.name))
        if task.groups is not None and lines
        else None,
        "lines": lines or [{"group": None, **_line(book, part, rows, output)}],
        "caption": caption,
    }


def _line(book: RuleBook, part: Part, rows: pd.DataFrame, output: int) -> dict[str, Any]:
    times = rows["at"].drop_duplicates().nlargest(MOST_TIMES)
    remarks = [f"The latest {MOST_TIMES} times are drawn."] * (rows["at"].nunique() > MOST_TIMES)
    rows = rows[rows["at"] >= times.min()].sort_values("at", kind="stable")
    part = part.take(rows["place"].to_numpy())
    outputs = book.evaluate(part.rows) + book.offsets(part.rows)
    if book.class_target:
        actual = np.where(part.codes == UNSEEN, np.nan, part.codes)
        points = rows[["at"]].assign(actual=actual, predicted=book.class_codes(outputs))
        points = points.drop_duplicates("at")
        shared = "Of rows that share a time, the first is drawn."
    else:
        points = rows[["at"]].assign(actual=part.levels[:, output], predicted=outputs[:, output])
        points = points.groupby("at", as_index=False).mean()
        shared = "Rows that share a time are averaged."
    at, clock = _along(points["at"])
    steps = np.diff(at)
    return {
        "at": at.tolist(),
        "clock": clock,
        "actual": points["actual"].tolist(),
        "predicted": points["predicted"].tolist(),
        "breaks": (np.flatnonzero(steps > _GAP * np.median(steps)) + 1).tolist()
        if len(steps)
        else [],
        "remark": " ".join(remarks + [shared] * (len(points) < len(rows))),
    }


def _along(times: pd.Series) -> tuple[np.ndarray, dict[str, float] | None]:
    """Dates are counted from a round `start` in a `unit` that suits their span, both in seconds."""
    if times.dtype.kind != "M":
        return times.to_numpy(float), None
    seconds = (times - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    unit = next((unit for unit in _UNITS if np.ptp(seconds) >= 2 * unit), _UNITS[-1])
    start = seconds[0] // unit * unit
    return (seconds - start) / unit, {"start": start, "unit": unit}
