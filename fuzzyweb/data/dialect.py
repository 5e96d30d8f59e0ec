"""How a text file sets its cells apart, and which of its lines are not rows at all."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from statistics import mean, multimode

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.rows.cells import read_number

SPACES, GAPS, NO_SEPARATOR = " ", "  ", "\x1f"
"""Any run of spaces and tabs; two or more, so that a cell may hold single ones; one column."""

_DECLARATION = r'"?sep=([,;\t|:])"?'  # a first line that some programs write for Excel
# Comments (but not "# of rooms"), and what Markdown and database shells draw around a table.
_DECORATION = re.compile(
    r"\n(?!\d)(?:(#(?:[ #](?!of |\d).*)?)|[ +|:]*[-=]{2}[-+=|: ]*|```\w*|\(\d+ rows?\)|"
    rf"{_DECLARATION})(?=\n)"
)
_LAST_COMMENT = re.compile(r"(?:(?:#.*)?\n)*?(#(?!N/A| of |[,;\t|])[# ]*)(.*)\n([^#\n].*)")
_QUOTED = re.compile(r"""(?<![^\s,;|])(?:"[^"]*(?:""[^"]*)*"|'[^'\n]*')(?![^\s,;|])""")
_SNIFFED_LINES, _SNIFFED_CELLS = 200, 30


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    @property
    def delimiter(self) -> str:
        """The one character between cells in what `rows_only` gives."""
        return "\t" if self.separator == GAPS else self.separator

    def split(self, line: str) -> list[str]:
        """Without regard to quotes."""
        if self.separator == GAPS:
            return re.split(r"[ \t]{2,}|\t", line.strip())
        return line.split(None if self.separator == SPACES else self.separator)

    def rows_only(self, block: str) -> str:
        """A line that is no row becomes one empty cell, so that rows keep their numbers."""
        empty = 2 * self.quote if self.separator in (SPACES, GAPS) else " \f"

        def blanked(line: re.Match[str]) -> str:
            # "# A,3.5,red" is a row, and a line with an odd quote lies inside a cell.
            is_row = self.separator != SPACES and any(map(read_number, self.split(line[1] or "")))
            return line[0] if is_row or line[0].count('"') % 2 else f"\n{empty}"

        block = _DECORATION.sub(blanked, f"\n{block}")[1:]
        if self.separator not in (SPACES, GAPS):
            return block
        return "\n".join(self.delimiter.join(self.split(line)) for line in block.split("\n"))

    def with_header_uncommented(self, start: str) -> str:
        """NumPy and others write the header as the last comment above the numbers."""
        if top := _LAST_COMMENT.match(start):
            names, row = (self.split(_QUOTED.sub("text", line)) for line in top.group(2, 3))
            if len(names) == len(row) and any(map(read_number, row)):
                return start[: top.start(1)] + start[top.end(1) :]
        return start


def dialect_of(start: str) -> Dialect:
    """The separator is the one that cuts the file's first lines into the most orderly rows."""
    in_single_quotes = '"' not in start and 3 * len(_QUOTED.findall(start)) > start.count("\n")
    escape = "\\" if re.search(r'\\"[^\s,;|"]', start) else None
    single_column = Dialect(NO_SEPARATOR, "'" if in_single_quotes else '"', escape)
    if declared := re.match(_DECLARATION, start):
        return replace(single_column, separator=declared[1])
    # Quoted text says nothing of the separator, so a number stands in for it.
    text = _QUOTED.sub("0e0", _DECORATION.sub("\n", f"\n{start}").replace('\\"', ""))
    lines = [line for line in text.split("\n") if line.strip()][:_SNIFFED_LINES]
    order = {s: _orderliness(lines, Dialect(s)) for s in ("\t", ";", ",", "|", SPACES, GAPS)}
    order[NO_SEPARATOR] = 1 if all(map(_is_one_value, lines)) else 0.1
    best = max(order, key=order.__getitem__)
    if lines and _is_prose(lines, Dialect(best)):
        raise FuzzywebError("The file seems to be prose, not a table of rows and columns.")
    return replace(single_column, separator=best)


def _is_prose(lines: list[str], dialect: Dialect) -> bool:
    """Most lines are sentences, and they do not fall into even columns under a row of names."""
    sentences = mean(bool(re.search(r"(?:[^\W\d]+,? ){5}", line[:200])) for line in lines)
    width, n_even = Counter(len(dialect.split(line)) for line in lines).most_common(1)[0]
    is_even = width > 1 and n_even >= 0.7 * len(lines)
    return sentences > 0.6 and (not is_even or (sentences == 1 and lines[0].endswith(".")))


def _orderliness(lines: list[str], dialect: Dialect) -> float:
    """1 if every row has the same number of cells, and every cell is one value."""
    rows = [dialect.split(line) for line in lines]
    width = max(multimode(map(len, rows)), default=0)
    if width < 2:
        return 0
    is_clean = (all(map(_is_one_value, row[:_SNIFFED_CELLS])) for row in rows)
    marks = zip(rows, is_clean, strict=True)
    return mean((1 if len(row) == width else 0.5) * (1 if clean else 0.6) for row, clean in marks)


def _is_one_value(cell: str) -> bool:
    """As 1,5 and New York are, and 1,5,2 and 12.5 100 are not."""
    if read_number(cell) or re.search(r"[\t;,|]", cell):
        return bool(read_number(cell))
    return sum(bool(read_number(word)) for word in cell.split()[:_SNIFFED_CELLS]) < 2
