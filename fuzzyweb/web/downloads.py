"""A finished book as a file: saved, printed, exported or reported."""

from typing import NamedTuple

from werkzeug.utils import secure_filename

from fuzzyweb.evaluation.about import scored_rows, with_scores
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.evaluation.second_scores import worded_scores
from fuzzyweb.exports import FORMATS, export
from fuzzyweb.rules.file_format.storage import dumps
from fuzzyweb.settings import Settings
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState


class Kind(NamedTuple):
    label: str
    suffix: str


KINDS = {
    "json": Kind("Rule book (JSON)", ".json"),
    "text": Kind("Printed rules", ".txt"),
    "report": Kind("Report (HTML)", ".html"),
    **{key: Kind(format.label, format.suffix) for key, format in FORMATS.items()},
}
WITH_SCORES = ("json", "report")


def content(
    state: ModelState, dataset: Dataset, settings: Settings, by: str | None, key: str
) -> str | bytes:
    book = state.book
    if key == "text":
        return f"{book}\n"
    if key in FORMATS:
        return export(book, key)
    if split := dataset.split:
        scored = scored_rows(book, split)
        baselines = dataset.baselines(len(book.rules)) if scored.is_test else []
        others = dataset.other_scores(book, settings) if scored.is_own else {}
        second = worded_scores(book, split, others)
        book = with_scores(book, split, baselines, second, state.refits or (), dataset.column(by))
    return dumps(book) if key == "json" else report_html(book)


def file_name(title: str, ending: str) -> str:
    stem = secure_filename(title.rsplit(".", 1)[0])[:60].lower()
    return f"{stem}-{ending}" if stem else ending
