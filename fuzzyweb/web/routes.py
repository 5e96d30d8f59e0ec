"""HTTP: the page, and rule books going up and down."""

from typing import Any

from flask import Flask, Response, render_template, request
from werkzeug.exceptions import HTTPException

from fuzzyweb.book import RuleBook
from fuzzyweb.data.tidying import AmbiguousDecimalError
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import storage
from fuzzyweb.web import downloads, green
from fuzzyweb.web.failures import explained
from fuzzyweb.web.sources import painting
from fuzzyweb.web.sources.catalogue import Catalogue
from fuzzyweb.web.state.tabs import ServerFullError, Tabs
from fuzzyweb.web.transfers import attachment, read_file, requesting_tab, require_length


class Routes:
    def __init__(self, app: Flask, tabs: Tabs, datasets: Catalogue) -> None:
        self._tabs, self._datasets, self._limits = tabs, datasets, tabs.limits.table
        app.get("/")(page)
        app.get("/health")(health)
        app.get("/declarations")(self.declarations)
        app.post("/model")(self.load_model)
        app.get("/download/<key>")(self.download)
        app.register_error_handler(Exception, _refusal)
        app.after_request(_uncached)

    def declarations(self) -> Any:
        return {
            **self._datasets.declarations(),
            "formats": [{"key": key, **kind._asdict()} for key, kind in downloads.KINDS.items()],
            "limits": {
                "table_bytes": self._limits.file_bytes,
                "model_bytes": storage.MAX_BYTES,
                "painted_points": painting.MOST_POINTS,
            },
        }

    def load_model(self) -> Any:
        tab = requesting_tab(self._tabs)
        require_length(storage.MAX_BYTES, "A model file")
        data, workspace = request.get_data(cache=False), tab.workspace
        new = read_file(lambda: workspace.with_loaded(RuleBook.of(storage.loads(data))))
        with self._tabs.room_for(new.dataset.nbytes * (new.dataset is not workspace.dataset), tab):
            tab.replace_workspace("Loading", new)
        tab.wake()
        return {"matched": new.dataset.key != "model"}

    def download(self, key: str) -> Response:
        workspace = requesting_tab(self._tabs).workspace
        name, text = green.offload(lambda: downloads.download(workspace, key))
        return attachment(name, text)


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
