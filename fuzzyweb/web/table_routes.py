"""HTTP for tables: opening one, previewing it, using it, and predicting for one."""

import json
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec
from flask import Flask, Response, request

from fuzzyweb.data.parquet import is_parquet
from fuzzyweb.data.predictions import Predictions, predict_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.workbook import sheet_names
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.second_scores import open_doubts
from fuzzyweb.rules.differences import differences
from fuzzyweb.web import downloads, green, messages
from fuzzyweb.web.sources.preview import offers, preview
from fuzzyweb.web.sources.table_datasets import (
    later_dataset,
    read_otherwise,
    table_dataset,
    with_input_left_out,
)
from fuzzyweb.web.sources.table_messages import (
    LeftOut,
    OtherReading,
    Reading,
    TableChoices,
    TableUse,
)
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.tabs import Tabs
from fuzzyweb.web.transfers import attachment, json_body, read_file, requesting_tab, require_length
from fuzzyweb.web.wire import to_json

MOST_NOTES, LONGEST_NOTE = 10, 300
READING_MEMORY = 4
"""Memory to set aside while a file is read, as a multiple of its size."""


class TableRoutes:
    def __init__(self, app: Flask, tabs: Tabs) -> None:
        self._tabs, self._limits = tabs, tabs.limits.table
        app.get("/table")(self.table_in_use)
        app.post("/table")(self.upload_table)
        app.post("/table/offers")(self.reading_offers)
        app.post("/table/preview")(self.preview_table)
        app.post("/table/use")(self.use_table)
        app.post("/table/otherwise")(self.use_other_reading)
        app.post("/table/without")(self.leave_out)
        app.post("/predictions")(self.predictions)

    def table_in_use(self) -> Response:
        tab = requesting_tab(self._tabs)
        upload, choices = tab.workspace.dataset.upload, tab.workspace.dataset.choices
        if not upload or not choices:
            raise FuzzywebError("Open a table first.")
        return self._previewed(tab, upload, choices)

    def upload_table(self) -> Response:
        tab, (name, how) = requesting_tab(self._tabs), _file_query()
        with self._table_bytes(tab) as data:
            upload = read_file(lambda: Upload.read(data, name, how.options, self._limits))
        return self._previewed(tab, upload, TableChoices(**msgspec.structs.asdict(how)))

    def reading_offers(self) -> dict[str, Any]:
        """For a file that could not be read, or that is not kept."""
        with self._table_bytes(requesting_tab(self._tabs)) as data:
            sheets = read_file(lambda: sheet_names(data, self._limits))
        return offers(sheets, is_text=not sheets and not is_parquet(data))

    def preview_table(self) -> Response:
        tab, choices = requesting_tab(self._tabs), json_body(TableChoices)
        return self._previewed(tab, self._chosen_upload(tab, choices), choices)

    def use_table(self) -> Any:
        tab, use = requesting_tab(self._tabs), json_body(TableUse)
        choices = msgspec.convert(use, TableChoices, from_attributes=True)
        upload = self._chosen_upload(tab, choices)
        book = tab.finished().refitted().book if use.keep_book else None
        dataset = read_file(
            lambda: later_dataset(book, upload, choices) if book else table_dataset(upload, choices)
        )
        with self._tabs.room_for(dataset.nbytes, tab):
            return {"notes": tab.use_table(dataset, book)}

    def use_other_reading(self) -> Any:
        tab, kind = requesting_tab(self._tabs), json_body(OtherReading).kind
        old = tab.workspace.dataset
        doubts = [doubt for doubt in open_doubts(old.rows) if doubt.kind == kind]
        if not doubts:
            raise FuzzywebError("The score on this table is in no such doubt.")
        dataset = read_file(lambda: read_otherwise(old, doubts[0]))
        with self._tabs.room_for(dataset.nbytes, tab):
            return {"notes": tab.use_table(dataset)}

    def leave_out(self) -> Any:
        """Leave an input out of the table in use. The rules that do not name it stay."""
        tab, name = requesting_tab(self._tabs), json_body(LeftOut).input
        old, before = tab.workspace.dataset, tab.finished().book
        dataset, book = read_file(lambda: with_input_left_out(old, before, name))
        with self._tabs.room_for(dataset.nbytes, tab):
            lost = tab.use_table(dataset, book)
        return {"notes": [*differences(before, book), *lost]}

    def predictions(self) -> Response:
        tab, (name, how) = requesting_tab(self._tabs), _file_query()
        book = tab.finished().refitted().book

        def predicted(data: bytes) -> tuple[Predictions, str | None]:
            """With the sheet that was read, if there was a choice."""
            table = load_table(data, how.options, limits=self._limits, book=book)
            self._limits.check(cells=len(table.frame) * len(book.output_names))
            return predict_table(book, table), table.options.sheet if table.sheets[1:] else None

        with ExitStack() as room:
            data = room.enter_context(self._table_bytes(tab))
            predictions, sheet = read_file(lambda: predicted(data))
            blocks = predictions.csv_blocks(bom=True)
            lines = iter(lambda: green.offload(lambda: next(blocks, "")), "")
            response = attachment(downloads.file_name(name, "predictions.csv"), lines)
            response.headers["Fuzzyweb-Notes"] = json.dumps(_abridged(predictions.notes))
            response.headers["Fuzzyweb-Sheet"] = json.dumps(sheet)
            response.call_on_close(room.pop_all().close)
        return response

    @contextmanager
    def _table_bytes(self, tab: Tab) -> Iterator[bytes]:
        """The request's body, with memory set aside for reading it."""
        length = require_length(self._limits.file_bytes, "A table")
        with self._tabs.room_for(READING_MEMORY * length, tab):
            yield request.get_data(cache=False)

    def _chosen_upload(self, tab: Tab, choices: TableChoices) -> Upload:
        upload = tab.previewed or tab.workspace.dataset.upload
        if not upload:
            raise FuzzywebError("Open a table first.")
        if upload.is_read(choices.options):
            return upload
        source, name = upload.source, upload.table.name
        with self._tabs.room_for(upload.nbytes, tab):
            return read_file(lambda: Upload.read(source, name, choices.options, self._limits))

    def _previewed(self, tab: Tab, upload: Upload, choices: TableChoices) -> Response:
        book = None if tab.workspace.untouched else tab.workspace.present.book
        is_new = upload not in (tab.previewed, tab.workspace.dataset.upload)
        with self._tabs.room_for(upload.nbytes * is_new, tab):
            shown = read_file(lambda: preview(upload, choices, book))
            tab.previewed = upload
        return Response(to_json(shown), mimetype="application/json")


def _abridged(notes: tuple[str, ...]) -> list[str]:
    """Few enough for a header. The last notes, on doubtful rows, matter most."""
    short = [textwrap.shorten(note, LONGEST_NOTE, placeholder="…") for note in notes[-MOST_NOTES:]]
    return short if len(notes) <= MOST_NOTES else [*short, "There were more notes."]


def _file_query() -> tuple[str, Reading]:
    query = request.args.to_dict()
    name = query.pop("name", "")
    return name, messages.from_query(query, Reading)
