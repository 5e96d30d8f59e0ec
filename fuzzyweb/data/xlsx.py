"""The sheets of an xlsx workbook, each in one pass.

calamine gives no number formats. openpyxl gives a formula or its value but not both, and refuses
Strict Open XML and styles that Excel accepts. So the few elements that matter are read here.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache, partial
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

import pandas as pd
from xlsxwriter.utility import xl_cell_to_rowcol

from fuzzyweb.data.grid import WIDEST_ROW, Region
from fuzzyweb.data.sheet import NO_VALUE, Reader, Sheet, Show, date_text, shown_by
from fuzzyweb.data.table import Limits
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.spelling import number_text

_BLOCK_BYTES = 2**11  # the elements of larger blocks keep the garbage collector busy
_LARGEST_ELEMENT = 2**25
_TRUE = ("1", "true")
_ESCAPE = re.compile("_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")


class Workbook:
    """`sheets` has the visible ones first."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        members = self._archive.infolist()
        limits.check(unpacked_bytes=sum(member.file_size for member in members))
        self._parts = {"/" + m.filename.replace("\\", "/").lower().lstrip("/"): m for m in members}
        if not (main := self._part("workbook.xml")):
            raise FuzzywebError(
                "The file is a zip archive, but not an xlsx workbook. "
                "Unpack it, or save the table as CSV or xlsx."
            )
        folder, name = posixpath.split(main)
        links = {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
            for link in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"))
        }
        listed, self._is_1904, self._is_stale = [], False, False
        for element in self._elements(main):
            self._is_1904 |= element.get("date1904") in _TRUE
            # A program that leaves the calculation to the spreadsheet may store 0 for each result.
            self._is_stale |= element.get("fullCalcOnLoad") in _TRUE
            listed += element.findall("{*}sheet")
        self.sheets: dict[str, Reader] = {}
        for entry in sorted(listed, key=lambda entry: entry.get("state", "visible") != "visible"):
            part = next((links.get(id) for key, id in entry.items() if key.endswith("}id")), None)
            if part and not re.search("(chart|dialog|macro)sheets/", part):
                self.sheets[entry.attrib["name"]] = partial(self._rows, part.lower())
        self._words = [*map(_words_in, self._elements(self._part("sharedstrings.xml")))]
        codes, styles = dict[str | None, str | None](), list[str]()
        for element in self._elements(self._part("styles.xml")):
            if element.tag.endswith("numFmts"):
                codes = {format.get("numFmtId"): format.get("formatCode") for format in element}
            elif element.tag.endswith("cellXfs"):
                styles = [style.get("numFmtId") or "0" for style in element]
        shows = (shown_by(int(number), codes.get(number), self._is_1904) for number in styles)
        self._shows = {str(place): show for place, show in enumerate(shows)}

    def _part(self, ending: str) -> str | None:
        return next((name for name in self._parts if name.endswith(ending)), None)

    def _elements(self, part: str | None, depth: int = 1) -> Iterator[Element]:
        """Those at this depth under the part's root. Only the unfinished ones are held."""
        if part is None:
            return
        builder, held = TreeBuilder(), 0
        top, parser = builder.start("", {}), XMLParser(target=builder)
        with self._archive.open(self._parts[part]) as packed:
            while block := packed.read(_BLOCK_BYTES):
                if held > _LARGEST_ELEMENT or (not len(top) and b"<!ENTITY" in block):
                    raise ValueError("A small part would swell in memory.")
                parser.feed(block)
                finished = _taken(top, depth, is_open=True)
                held = 0 if finished else held + len(block)
                yield from finished
        parser.close()
        yield from _taken(top, depth, is_open=False)

    def _rows(self, part: str, sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
        row = 0
        for element in self._elements(part, depth=2):
            namespace, brace, tag = element.tag.rpartition("}")
            if tag == "row":
                row = int(element.get("r", row + 1))
                yield row, self._cells(element, namespace + brace, row, sheet)
            elif tag == "mergeCell" and ":" in (corners := element.get("ref", "")):
                (top, left), (bottom, right) = map(xl_cell_to_rowcol, corners.split(":"))
                sheet.merged.append(Region(top + 1, bottom + 1, left, right))

    def _cells(self, element: Element, namespace: str, row: int, sheet: Sheet) -> list[str]:
        cell_tag, value_tag, formula_tag = (namespace + tag for tag in "cvf")
        cells, place = list[str](), -1
        for cell in element.findall(cell_tag):
            address, kind, value = cell.get("r"), cell.get("t", "n"), cell.findtext(value_tag)
            place = _place(address.rstrip("0123456789")) if address else place + 1
            show = self._shows.get(cell.get("s", "0"), number_text)
            if value and kind == "n":
                text = show(float(value))
                sheet.native.add(place)
            elif value:
                text = self._text(kind, value, show)
            else:
                text = "".join(map(_words_in, cell))
            if cell.find(formula_tag) is not None:
                if value is None and kind != "str":
                    text = text or NO_VALUE
                elif kind == "n" and (not value or (value == "0" and self._is_stale)):
                    sheet.unsure[place].append(row)
                else:
                    sheet.computed.add(place)
            if text:
                if place > len(cells):
                    cells += [""] * (place - len(cells))
                cells[place : place + 1] = [text]
        return cells

    def _text(self, kind: str, value: str, show: Show) -> str:
        if kind == "s":
            return self._words[int(value)]
        if kind == "b":
            return str(value in _TRUE)
        if kind != "d":
            return _unescaped(value)
        # Strict Open XML spells out dates, times and durations.
        if "P" in value:
            return str(pd.Timedelta(value))
        if "-" not in value[:5]:
            value = f"1899-12-30T{value.lstrip('T')}"
        moment = datetime.fromisoformat(value).replace(tzinfo=None)
        days = (moment - datetime(1899, 12, 30)) / timedelta(days=1)
        is_time = days >= 0 and show is not number_text and "-" not in show(days)
        return show(days) if is_time else date_text(moment).removeprefix("1899-12-30 ")


def _taken(parent: Element, depth: int, is_open: bool) -> list[Element]:
    """Removes the finished elements at this depth. An open parent's last child may be open too."""
    children = parent[:]
    del parent[: len(children) - is_open]
    if not depth:
        return children[: len(children) - is_open]
    return [e for c in children for e in _taken(c, depth - 1, is_open and c is children[-1])]


@lru_cache(WIDEST_ROW)
def _place(letters: str) -> int:
    return xl_cell_to_rowcol(f"{letters}1")[1]


def _words_in(element: Element) -> str:
    """Its runs of text, without any guide to pronunciation."""
    runs = (run for child in element if not child.tag.endswith("rPh") for run in child.iter())
    return _unescaped("".join(run.text or "" for run in runs if run.tag.rpartition("}")[2] == "t"))


def _unescaped(text: str) -> str:
    """Excel writes a control character as the likes of _x000D_."""
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
