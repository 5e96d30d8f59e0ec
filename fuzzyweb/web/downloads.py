"""The present book as a file: saved, printed, exported or reported."""

from typing import NamedTuple

from werkzeug.utils import secure_filename

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.about import with_about
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.exports import FORMATS, export
from fuzzyweb.rules.storage import dumps
from fuzzyweb.settings import Settings
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.workspace import Workspace


class Kind(NamedTuple):
    label: str
    suffix: str


KINDS = {
    "json": Kind("Rule book (JSON)", ".json"),
    "text": Kind("Printed rules", ".txt"),
    "report": Kind("Report (HTML)", ".html"),
    **{key: Kind(format.label, format.suffix) for key, format in FORMATS.items()},
}


def download(workspace: Workspace, key: str) -> tuple[str, str]:
    """The file's name and text."""
    if key not in KINDS:
        raise FuzzywebError(f"There is no such download. Choose from {', '.join(KINDS)}.")
    book = present_book(workspace)
    if key in ("json", "report"):
        book = _described(workspace.dataset, book, workspace.settings, with_baselines=True)
        text = dumps(book) if key == "json" else report_html(book)
    else:
        text = f"{book}\n" if key == "text" else export(book, key)
    return file_name(workspace.dataset.title, f"rules{KINDS[key].suffix}"), text


def saved(
    dataset: Dataset, state: ModelState, settings: Settings | None, with_baselines: bool
) -> dict[str, str]:
    """The copy that the tab keeps. Without `settings` it has no scores, and is quick to make."""
    book = _described(dataset, state.book, settings, with_baselines) if settings else state.book
    return {"text": dumps(book), "name": file_name(dataset.title, "rules.json")}


def present_book(workspace: Workspace) -> RuleBook:
    if workspace.untouched:
        raise FuzzywebError("There are no rules yet. Train first, or write some.")
    return workspace.present.book


def file_name(title: str, ending: str) -> str:
    stem = secure_filename(title.rsplit(".", 1)[0])[:60].lower()
    return f"{stem}-{ending}" if stem else ending


def _described(
    dataset: Dataset, book: RuleBook, settings: Settings, with_baselines: bool
) -> RuleBook:
    if not dataset.split:
        return book
    baselines = dataset.baselines(len(book.rules)) if with_baselines else []
    return with_about(book, dataset.split, settings, baselines)
