"""HTTP: the page, and the files that go up and down."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import msgspec
from flask import Flask, Response, request, send_from_directory
from werkzeug.exceptions import HTTPException, LengthRequired, RequestEntityTooLarge, Unauthorized

from fuzzyweb import assets
from fuzzyweb.data.predictions import Predictions, predict_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.tidying import AmbiguousDecimalError
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules import storage
from fuzzyweb.web import downloads, green, messages
from fuzzyweb.web.failures import explained
from fuzzyweb.web.limits import MB
from fuzzyweb.web.sources import painting
from fuzzyweb.web.sources.catalogue import Catalogue, with_presets
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.desk import Desk
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.tabs import ServerFullError, Tabs
from fuzzyweb.web.wire import to_json

CHOICES_BYTES = MB
MOST_NOTES, LONGEST_NOTE = 10, 300
READING_MEMORY = 4
"""Memory to set aside while a file is read, as a multiple of its size."""

Result = TypeVar("Result")


class Routes:
    def __init__(self, app: Flask, tabs: Tabs, datasets: Catalogue) -> None:
        self._tabs, self._datasets, self._limits = tabs, datasets, tabs.limits.table
        self._readers = green.Semaphore(2)
        app.get("/")(page)
        app.get("/health")(health)
        app.get("/declarations")(self.declarations)
        app.get("/table")(self.table_in_use)
        app.post("/table")(self.upload_table)
        app.post("/table/preview")(self.preview_table)
        app.post("/table/use")(self.use_table)
        app.post("/model")(self.load_model)
        app.get("/download/<key>")(self.download)
        app.post("/predictions")(self.predictions)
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

    def table_in_use(self) -> Response:
        tab = self._tab()
        upload, choices = tab.desk.dataset.upload, tab.desk.dataset.choices
        if not upload or not choices:
            raise FuzzywebError("Open a table first.")
        return self._previewed(tab, upload, choices)

    def upload_table(self) -> Response:
        tab, (name, how) = self._tab(), _file_query()
        with self._table_bytes(tab) as data:
            upload = self._read(lambda: Upload.read(data, name, how, self._limits))
        return self._previewed(tab, upload, messages.TableChoices(**how.options))

    def preview_table(self) -> Response:
        tab, choices = self._tab(), _json_body(messages.TableChoices)
        return self._previewed(tab, self._chosen_upload(tab, choices), choices)

    def use_table(self) -> Any:
        tab, use = self._tab(), _json_body(messages.TableUse)
        choices = msgspec.convert(use, messages.TableChoices, from_attributes=True)
        upload, desk = self._chosen_upload(tab, choices), tab.desk

        def on_table() -> Desk:
            if use.keep_book:
                dataset = upload.dataset_for(downloads.present_book(desk))
                return Desk.of_book(desk.present.sheet, desk.settings, dataset)
            dataset = upload.dataset(choices)
            if desk.dataset.upload:
                return Desk.fresh(dataset, desk.settings)
            return Desk.fresh(dataset, with_presets(desk.settings, dataset))

        new = self._read(on_table)
        with self._tabs.room_for(new.dataset.nbytes, tab):
            tab.replace_desk("Change of data set", new)
        tab.previewed = None
        tab.wake()
        return {}

    def load_model(self) -> Any:
        tab = self._tab()
        _require_length(storage.MAX_BYTES, "A model file")
        data, desk = request.get_data(cache=False), tab.desk
        new = self._read(lambda: desk.with_loaded(storage.loads(data)))
        with self._tabs.room_for(new.dataset.nbytes * (new.dataset is not desk.dataset), tab):
            tab.replace_desk("Loading", new)
        tab.wake()
        return {"matched": new.dataset.key != "model"}

    def download(self, key: str) -> Response:
        desk = self._tab().desk
        name, text = green.offload(lambda: downloads.download(desk, key))
        return _attachment(name, text)

    def predictions(self) -> Response:
        tab, (name, how) = self._tab(), _file_query()
        book = downloads.present_book(tab.desk)

        def predicted(data: bytes) -> Predictions:
            table = load_table(data, limits=self._limits, book=book, **how.options)
            self._limits.check(cells=len(table.frame) * len(book.output_names))
            return predict_table(book, table)

        with ExitStack() as room:
            data = room.enter_context(self._table_bytes(tab))
            predictions = self._read(lambda: predicted(data))
            blocks = predictions.csv_blocks()
            lines = iter(lambda: green.offload(lambda: next(blocks, "")), "")
            response = _attachment(downloads.file_name(name, "predictions.csv"), lines)
            notes = [note[:LONGEST_NOTE] for note in predictions.notes[:MOST_NOTES]]
            response.headers["Fuzzyweb-Notes"] = json.dumps(notes)
            response.call_on_close(room.pop_all().close)
        return response

    def _tab(self) -> Tab:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer" or not (tab := self._tabs.find(token)):
            raise Unauthorized("The server does not know this tab. Reload the page.")
        return tab

    @contextmanager
    def _table_bytes(self, tab: Tab) -> Iterator[bytes]:
        """The request's body, with memory set aside for reading it."""
        length = _require_length(self._limits.file_bytes, "A table")
        with self._tabs.room_for(READING_MEMORY * length, tab):
            yield request.get_data(cache=False)

    def _read(self, job: Callable[[], Result]) -> Result:
        """Few files are read at once, since reading takes several times a file's memory."""
        with self._readers:
            return green.offload(job)

    def _chosen_upload(self, tab: Tab, choices: messages.TableChoices) -> Upload:
        upload = tab.previewed or tab.desk.dataset.upload
        if not upload:
            raise FuzzywebError("Open a table first.")
        if upload.is_read(choices):
            return upload
        source, name = upload.source, upload.table.name
        with self._tabs.room_for(upload.nbytes, tab):
            return self._read(lambda: Upload.read(source, name, choices, self._limits))

    def _previewed(self, tab: Tab, upload: Upload, choices: messages.TableChoices) -> Response:
        book = None if tab.desk.untouched else tab.desk.present.book
        is_new = upload not in (tab.previewed, tab.desk.dataset.upload)
        with self._tabs.room_for(upload.nbytes * is_new, tab):
            preview = self._read(lambda: upload.preview(choices, book))
            tab.previewed = upload
        return Response(to_json(preview), mimetype="application/json")


def page() -> Response:
    return send_from_directory(assets.folder("templates"), "index.html")


def health() -> dict[str, str]:
    return {"status": "ok"}


def _require_length(most: int, what: str) -> int:
    """Checked before any of the body is read."""
    if "chunked" in request.headers.get("Transfer-Encoding", "").lower():
        raise LengthRequired("An upload must state its length.")
    if (length := request.content_length or 0) > most:
        raise RequestEntityTooLarge(f"{what} is limited to {most / MB:,.0f} MB.")
    return length


def _json_body(shape: type[messages.Shape]) -> messages.Shape:
    _require_length(CHOICES_BYTES, "This request")
    return messages.from_json(request.get_data() or b"{}", shape)


def _file_query() -> tuple[str, messages.Reading]:
    query = request.args.to_dict()
    name = query.pop("name", "")
    return name, messages.from_query(query, messages.Reading)


def _attachment(name: str, text: str | Iterable[str]) -> Response:
    """Never typed as HTML or script, so that nothing in it can run on this origin."""
    response = Response(text, mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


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
