"""How a text file sets its cells apart, and which of its lines are not rows at all."""

import re
from dataclasses import dataclass
from typing import Any, Self

from fuzzyweb.data.cells import is_word, read_number

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

_MARKS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 30, 400

_DECLARATION = r'"?sep=([,;\t|:])"?'  # a first line that some programs write for Excel
_COMMENT = r"#(?:[ #](?!of |\d).*)?"  # not "# of rooms" or "# 12"
# Comments, and what Markdown and database shells draw around a table.
_DECORATION = re.compile(
    rf"\n(?:({_COMMENT})|[ +|:]*[-=]{{2}}[-+=|: ]*|```\w*|\(\d+ rows?\)|{_DECLARATION})(?=\n)"
)
_QUOTED = re.compile(r"""(?<![^\s,;|])(?:"[^"]*(?:""[^"]*)*"|'[^'\n]*')(?![^\s,;|])""")
_DECIMAL_COMMA = re.compile(
    r"(?<![^\s;|])([-+−($€£]{0,2}\d+(?:\.\d{3})*),(?=\d+(?:[eE][-+]?\d+)?[-%€)]?(?![^\s;|]))"
)
_GAP = re.compile(r"[ \t]{2,}|\t")


@dataclass(frozen=True)
class Dialect:
    """With `gaps`, columns are aligned by two or more spaces, and a cell may hold single ones."""

    separator: str
    quote: str = '"'
    escape: str | None = None
    gaps: bool = False

    @classmethod
    def of(cls, start: str) -> Self:
        """From the lines at the start of a file."""
        n_single = 0 if '"' in start else len(_QUOTED.findall(start))
        escaped = re.search(r'\\"[^\s,;|"]', start)
        quoting = ("'" if 3 * n_single > start.count("\n") else '"', "\\" if escaped else None)
        if declared := re.match(_DECLARATION, start):
            return cls(declared[1], *quoting)
        # Quoted text says nothing of the separator. It may be a number, so one stands in for it.
        text = _QUOTED.sub("0e0", _DECORATION.sub("\n", f"\n{start}\n").replace('\\"', ""))
        lines = [line for line in text.split("\n") if line.strip()][:400]
        separator = _separator_of(lines)
        if separator == SPACES and not _are_even([line.split() for line in _lower(lines)]):
            rows = [_GAP.split(line.strip()) for line in _lower(lines)]
            if _are_even(rows) and len(rows[0]) > 1:
                return cls("\t", *quoting, gaps=True)
        return cls(separator, *quoting)

    @property
    def options(self) -> dict[str, Any]:
        """For the csv module and pandas alike."""
        quoting = {"quotechar": self.quote, "escapechar": self.escape}
        return {"delimiter": self.separator, "skipinitialspace": True, **quoting}

    def with_header_uncommented(self, start: str) -> str:
        """Comments at the top are blanked, but NumPy and others write the header as the last."""
        top = re.match(r"(?:(?:#(?!N/A| of |[,;\t|]).*|[ \t]*)\n)*", start)
        assert top
        comments, rest = top[0].split("\n")[:-1], start[top.end() :]
        first_row = self._cells(rest.partition("\n")[0])
        if not comments or (rest.count("\n#") > rest.count("\n") / 2):
            return start
        names = comments[-1].lstrip("# ")
        if len(self._cells(names)) == len(first_row) and (
            any(map(read_number, first_row)) or not comments[-1].startswith(("# ", "##"))
        ):
            return "\n" * (len(comments) - 1) + f"{names}\n{rest}"
        return "\n" * len(comments) + rest

    def rows_only(self, block: str) -> str:
        """Whole lines, with those that are not rows left empty, so that rows keep their numbers."""

        def blanked(line: re.Match[str]) -> str:
            # "# A,3.5,red" is a row, and a line with an odd quote lies inside a cell.
            is_row = self.separator != SPACES and any(map(read_number, self._cells(line[1] or "")))
            return line[0] if is_row or line[0].count('"') % 2 else "\n"

        block = _DECORATION.sub(blanked, f"\n{block}")[1:]
        if self.gaps:
            return "\n".join(_GAP.sub("\t", line.strip()) for line in block.split("\n"))
        if self.separator == SPACES:
            return "\n".join(map(str.strip, block.replace("\t", " ").split("\n")))
        return block

    def _cells(self, line: str) -> list[str]:
        line = _QUOTED.sub("text", line)
        return line.split(None if self.separator == SPACES else self.separator)


def _lower(lines: list[str]) -> list[str]:
    """Lines that are surely data: below any titles, and above any footnotes."""
    return lines[len(lines) // 3 :][: 2 * _SNIFFED_LINES][-_SNIFFED_LINES:]


def _are_even(rows: list[list[str]]) -> bool:
    return len(set(map(len, rows))) == 1


def _separator_of(lines: list[str]) -> str:
    pointed = [_DECIMAL_COMMA.sub(r"\1.", line) for line in lines]
    lower = _lower(pointed)
    marks = [mark for mark in _MARKS if 2 * sum(mark in line for line in lower) > len(lower)]
    marks = [mark for mark in marks if mark == "\t" or not _is_inside_words(mark, pointed)]
    if len(marks) > 1:
        return _sniffed([line for line in pointed if any(m in line for m in marks)], marks)
    if marks:
        return SPACES if marks == ["\t"] and _is_spaced_despite_tabs(lower) else marks[0]
    # "1,5" is two cells if a header has as many commas, or if there is no header.
    commas = {line.count(",") for line in _lower(lines)} - {0}
    if commas and (commas & {line.count(",") for line in pointed} or read_number(lines[0])):
        return ","
    # Values such as "12 kg" or "New York" stand in one column, under a name of one word.
    spaced = [line for line in lower if len(line.split()) > 1]
    if 2 * len(spaced) > len(lower):
        several_numbers = any(map(read_number, spaced[0].split())) and not read_number(spaced[0])
        if several_numbers or len(lines[0].split()) > 1:
            return SPACES
    return next((mark for mark in _MARKS if lines and mark in pointed[0]), _NO_SEPARATOR)


def _is_inside_words(mark: str, lines: list[str]) -> bool:
    """Whether spaces give even rows with numbers in more lines than have the mark."""
    rows = [line.split() for line in _lower(lines)]
    if not _are_even(rows) or not any(map(read_number, rows[0])) or mark in rows[0]:
        return False
    n_even = sum(len(line.split()) == len(rows[0]) for line in lines)
    return n_even > sum(mark in line for line in lines) and f"{mark} " not in _lower(lines)[0]


def _sniffed(lines: list[str], marks: list[str]) -> str:
    import clevercsv

    shown = "\n".join(line[:_SNIFFED_CHARACTERS] for line in lines[:_SNIFFED_LINES])
    found = clevercsv.Sniffer().sniff(shown, delimiters=marks)
    return (found and found.delimiter) or marks[0]


def _is_spaced_despite_tabs(lower: list[str]) -> bool:
    """Whether spaces and tabs together give even rows, and tabs alone do not part the numbers."""
    if not _are_even([line.split() for line in lower]):
        return False
    tabbed = [line.split("\t") for line in lower]
    joined = [cell.split() for cell in tabbed[0] if is_word(cell)]
    return not _are_even(tabbed) or any(len(c) > 1 and all(map(read_number, c)) for c in joined)
