"""HTTP: the page, and rule books going up and down."""

from dataclasses import replace
from typing import Any

import numpy as np
from flask import Flask, Response, render_template, request
from werkzeug.exceptions import HTTPException

from fuzzyweb.book import RuleBook
from fuzzyweb.data.table import AmbiguousDecimalError
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.file_format import storage
from fuzzyweb.settings import Settings
from fuzzyweb.web import downloads, green, messages
from fuzzyweb.web.failures import explained
from fuzzyweb.web.sources import painting
from fuzzyweb.web.sources.catalogue import Catalogue, configured, with_presets
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.tabs import ServerFullError, Tabs
from fuzzyweb.web.state.workspace import Workspace
from fuzzyweb.web.transfers import attachment, read_file, requesting_tab, require_length


class Routes:
    def __init__(self, app: Flask, tabs: Tabs, datasets: Catalogue) -> None:
        self._tabs, self._datasets, self._limits = tabs, datasets, tabs.limits.table
        app.get("/")(page)
        app.get("/health")(health)
        app.get("/declarations")(self.declarations)
        app.post("/model")(self.load_model)
        app.post("/restore")(self.restore)
        app.get("/download/<key>")(self.download)
        app.register_error_handler(Exception, _refusal)
        app.after_request(_uncached)

    def declarations(self) -> Any:
        return {
            **self._datasets.declarations(),
            "formats": [{"key": key, **kind._asdict()} for key, kind in downloads.KINDS.items()],
            "limits": {"table_bytes": self._limits.file_bytes, "model_bytes": storage.MAX_BYTES},
        }

    def load_model(self) -> Any:
        tab = requesting_tab(self._tabs)
        require_length(storage.MAX_BYTES, "A model file")
        data, old = request.get_data(cache=False), tab.workspace
        name = request.args.get("name", "")
        book = read_file(lambda: RuleBook.loads(data, name))
        new = read_file(lambda: Workspace.of_loaded(book, old.settings, old.dataset, name))
        if new.dataset.system and not new.dataset.split:  # a demo's presets would cramp Shrink
            new = replace(new, settings=with_presets(old.settings, new.dataset))
        return self._take(tab, new, "Loading")

    def restore(self) -> Any:
        """Take back what the browser kept, after a restart or from the list of recent books."""
        tab = requesting_tab(self._tabs)
        require_length(2 * storage.MAX_BYTES, "A kept rule book")  # its quotes are escaped
        kept = messages.from_json(request.get_data(cache=False), messages.Restore)
        workspace = tab.workspace
        return self._take(tab, read_file(lambda: self._restored(kept, workspace)), "Reopening")

    def download(self, key: str) -> Response:
        tab = requesting_tab(self._tabs)
        if key not in downloads.KINDS:
            known = ", ".join(downloads.KINDS)
            raise FuzzywebError(f"There is no such download. Choose from {known}.")
        state, dataset, settings = tab.finished(), tab.workspace.dataset, tab.workspace.settings
        by = tab.scores_by if state.is_foreign else None
        if key in downloads.WITH_SCORES:
            state = state.refitted()
        name = downloads.file_name(dataset.title, f"rules{downloads.KINDS[key].suffix}")
        content = green.offload(lambda: downloads.content(state, dataset, settings, by, key))
        return attachment(name, content)

    def _restored(self, kept: messages.Restore, present: Workspace) -> Workspace:
        dataset = None
        if kept.dataset == "draw":
            dataset = painting.painting(np.reshape(kept.painted, (-1, 3)))
        elif self._datasets.offers(kept.dataset):
            dataset = self._datasets.find(kept.dataset)
        elif present.dataset.upload:
            dataset = present.dataset
        settings, _ = configured(Settings(), 0, kept.settings)
        if kept.text is not None:
            book = RuleBook.of(storage.loads(kept.text))
            new = Workspace.of_loaded(book, settings, dataset, kept.title)
            return new.with_directions(settings.monotone) if "monotone" in kept.settings else new
        if not dataset:
            raise FuzzywebError("There is nothing to restore.")
        return Workspace.fresh(dataset, settings)

    def _take(self, tab: Tab, new: Workspace, action: str) -> Any:
        is_new_table = new.dataset.key == "table" and new.dataset is not tab.workspace.dataset
        with self._tabs.room_for(new.dataset.nbytes * is_new_table, tab):
            tab.take(new, action)
        return {"matched": new.dataset.key != "model"}


def page() -> str:
    return render_template("index.html")


def health() -> dict[str, str]:
    return {"status": "ok"}


def _refusal(error: Exception) -> tuple[dict[str, Any], int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, AmbiguousDecimalError):
        return {"error": explained(error), "needs": "decimal"}, 400
    status = 400 if isinstance(error, FuzzywebError) else 500
    return {"error": explained(error)}, 503 if isinstance(error, ServerFullError) else status


def _uncached(response: Response) -> Response:
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
