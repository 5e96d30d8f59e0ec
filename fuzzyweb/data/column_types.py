"""Each column of text, typed as a whole: as numbers, or as words spelled one way."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from fuzzyweb.data.table import AmbiguousDecimalError, Table
from fuzzyweb.rules.checks import LARGEST
from fuzzyweb.rules.rows import cells
from fuzzyweb.rules.rows.cells import BLANKS, Numbers, is_word, limit_of, quoted, read_number
from fuzzyweb.rules.rows.matching import match_names
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema
from fuzzyweb.rules.rows.units import ambiguity_text, mixture_text
from fuzzyweb.rules.spelling import name_text

_MOST_TIDIED_WORDS = 20_000  # past this a column is ids or free text, and not worth the time
_FEW_NUMBERS = 10
_MULTIPLIERS = frozenset({"k", "K", "M", "B", "bn", "mn", "%", "‰"})
_PADDED = re.compile(r"0[0-9]+|[0-9]{16,}")  # digits that a number would not keep
_RATIO = r"[0-9]+:(?:[0-9]|[0-9]{3,})"
_REGION = re.compile(r"(?!NO)[A-Z]{2}|EMEA|APAC|LATAM")


def decimal_marks(
    texts: pd.DataFrame, given: str | None, separator: str | None, trained: Schema | None
) -> tuple[dict[str, str | None], dict[str, str]]:
    """Each column's mark is the one given, or its own, or the file's, or else what is expected.

    With the marks comes a cell of each column whose numbers depend on that last guess.
    """
    samples = {str(name): cells.sample_of(column) for name, column in texts.items()}
    marks = {name: given or cells.decimal_shown(sample) for name, sample in samples.items()}
    in_file = max(".,", key=[*marks.values()].count) if any(marks.values()) else None
    formats = trained.formats if trained else {}
    learned = {own: formats[name].decimal for name, own in match_names(formats, marks).items()}
    ambiguous = {n: cell for n in marks if not in_file and (cell := _ambiguous_cell(samples[n]))}
    expected = learned | {
        name: _expected_mark(name, cell, samples[name], separator, learned.get(name))
        for name, cell in ambiguous.items()
    }
    return {name: mark or in_file or expected.get(name) for name, mark in marks.items()}, ambiguous


def _ambiguous_cell(sample: list) -> str | None:
    sample = [*map(limit_of, sample)]
    cell = next((c for c in sample if ("." in c or "," in c) and cells.is_ambiguous(c)), None)
    return cell if cell and 2 * sum(map(is_word, sample[:50])) <= len(sample[:50]) else None


def _expected_mark(
    name: str, unclear: str, sample: list, separator: str | None, learned: str | None
) -> str:
    """What is customary beside the separator, and what training had, must not disagree."""
    customary = "." if separator == "," else "," if separator == ";" and "," in unclear else None
    if len(marks := {mark for mark in (customary, learned) if mark}) == 1:
        return marks.pop()
    beside_hundreds = any(len(cell) == 3 and cell.isdigit() for cell in sample)
    if marks or "," in unclear or separator == ";" or beside_hundreds:
        raise AmbiguousDecimalError(f"{ambiguity_text(name, unclear)} Choose the decimal mark.")
    return "."


def typed(table: Table, marks: dict[str, str | None], keep_written: bool) -> Table:
    """The table with each column of text made into numbers or into tidy words."""
    notes, columns, formats, written, strays = [*table.notes], {}, {}, {}, dict[str, pd.Series]()
    spelled_twice = []
    for name in table.frame.columns:
        column, decimal = table.frame[name], marks.get(name)
        if column.dtype != "str":
            if (is_unfit := column.abs() > LARGEST).any():
                strays[name], written[name] = column[is_unfit].astype("str"), column
                column = column.mask(is_unfit)
            columns[name] = column if column.dtype == "int64" else _whole_if_possible(column)
            continue
        n_notes, numbers = len(notes), _numbers_if_meant(column, decimal, notes)
        if is_twice := numbers and _is_spelled_twice(column, numbers.values, notes):
            spelled_twice.append(name)
        if keep_written or not numbers or is_twice or len(notes) > n_notes or len(numbers.strays):
            written[name] = column
        if numbers:
            columns[name] = _whole_if_possible(numbers.values)
            formats[name] = ColumnFormat("number", next(iter(numbers.units), ""), decimal)
            strays |= {name: numbers.strays} if len(numbers.strays) else {}
        else:
            columns[name] = to_words(column, notes)
            formats[name] = ColumnFormat("category", decimal=decimal)
    return replace(
        table,
        frame=pd.DataFrame(columns, copy=False),
        notes=tuple(notes),
        formats=formats,
        written=written,
        strays=strays,
        spelled_twice=tuple(spelled_twice),
    )


def _numbers_if_meant(column: pd.Series, decimal: str | None, notes: list[str]) -> Numbers | None:
    """The column as numbers, if they agree in their unit and any words among them are slips."""
    sample, name = [*map(limit_of, cells.sample_of(column))], name_text(str(column.name))
    is_codes = any(map(_PADDED.fullmatch, sample)) and all(
        cell.isdigit() or not read_number(cell) for cell in sample
    )
    is_wordy = len({*filter(is_word, sample[:100])}) > max(3, len(sample[:100]) // 2)
    are_clocks, said = cells.are_clocks(sample), list[str]()
    if (is_codes or is_wordy) and not are_clocks:
        return None
    numbers = values, units, strays = cells.read_numbers(column, decimal, notes=said)
    if said and _are_bands(column, values):
        return None
    n_numbers, n_strays, variety = values.count(), len(strays), values.head(2000).nunique()
    # Words are slips if they are rare, or if the numbers are too varied to be categories.
    is_rare = n_strays <= max(1, n_numbers // 20) and n_strays < n_numbers
    if variety > _FEW_NUMBERS:
        are_slips = is_rare or values.head(50_000).nunique() > 5 * strays.nunique()
    else:
        are_slips = is_rare and (are_clocks or not units)
        are_slips &= strays[~strays.str.startswith("#")].is_unique
    if n_strays and (not are_slips or (are_clocks and strays.str.fullmatch(_RATIO).any())):
        return None
    if len(units) > 1:
        notes.append(f"{name} is read as text: it {mixture_text(units)}.")
        return None
    for unit, count in units.items():
        # Beside 12 kg, 13 is 13 kg. Beside 12K, 12% or 1:05, nothing shows what 13 is.
        is_mixed = count < np.count_nonzero(values.dropna())
        if is_mixed and unit == "%":
            notes.append(f"{name} is read as text: it mixes per cents and plain numbers.")
        if (is_mixed and (are_clocks or unit in _MULTIPLIERS or 2 * count < n_numbers)) or (
            unit.isalpha() and variety <= _FEW_NUMBERS and re.fullmatch(r"\d[A-Z]", sample[0])
        ):
            return None
        how = _as_hours(column, values) if are_clocks else f"numbers, without the {quoted(unit)}"
        said.append(f"{name} was read as {how}.")
    notes += said
    return numbers


def _are_bands(column: pd.Series, values: pd.Series) -> bool:
    """Whether bounds name categories, as in 1, 2, 5+ or in <=50K, >50K, and are no measurements."""
    is_bound = (column.str.replace(cells.BOUND, "", regex=True) != column) & values.notna()
    exact = values[~is_bound].dropna()
    most = _FEW_NUMBERS if column[is_bound].str.endswith("+").any() else _FEW_NUMBERS / 2
    are_counts = exact.nunique() <= min(most, len(exact) / 2) and not (exact % 1).any()
    return exact.empty or (are_counts and not column[is_bound].is_unique)


def _is_spelled_twice(column: pd.Series, values: pd.Series, notes: list[str]) -> bool:
    """As versions or chapters, 1.1 and 1.10 differ. Such labels recur, as measurements do not."""
    sample = values.iloc[:: len(values) // 2000 + 1].dropna()
    if sample.nunique() > len(sample) / 2 or not (sample % 1).any():
        return False
    places, texts = pd.factorize(column)
    spellings = pd.DataFrame({"text": texts, "count": np.bincount(places + 1)[1:]})
    spellings["value"] = values.groupby(places).first()
    spellings = spellings[(spellings["value"] % 1 > 0) & texts.str.fullmatch("[0-9.,]+")]
    recurring = spellings[spellings["count"] > 1]
    if len(pairs := recurring[recurring.duplicated("value", keep=False)]):
        first, second, *_ = pairs["text"][pairs["value"] == pairs["value"].iloc[0]]
        notes.append(
            f"In {name_text(str(column.name))}, two spellings of one number recur: {quoted(first)} "
            f"and {quoted(second)}. To keep them apart, set its kind to category."
        )
    return not spellings["value"].is_unique


def _as_hours(column: pd.Series, values: pd.Series) -> str:
    row = (values % 1).argmax()
    cell = column.iloc[row]
    may_be_minutes = (number := read_number(cell)) and number.clock == 2
    doubt = ". If it means minutes and seconds, take h for minutes" * bool(may_be_minutes)
    return f"hours: {quoted(cell)} is {values.iloc[row]:.5g}{doubt}"


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """So that a column's type does not depend on the file's format."""
    parts = (column.to_numpy()[:50], column.to_numpy())
    is_whole = all((abs(part) < 2**53).all() and (part == part.round()).all() for part in parts)
    return column.astype("int64") if is_whole else column


def to_words(column: pd.Series, notes: list[str]) -> pd.Series:
    """Text with blanks as NaN, in which rarer spellings of a word give way to the commonest."""
    if column.head(50_000).nunique() > _MOST_TIDIED_WORDS:
        return column.mask(column.isin(BLANKS))
    places, distinct = pd.factorize(column)
    texts = [cells.tidy(text) for text in distinct.tolist()]
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(places + 1)[1:].tolist(), strict=True):
        counts[text] += count
    # Beside EU and AS, NA is North America.
    words = [text for text in counts if text not in BLANKS]
    are_regions = 2 * len([*filter(_REGION.fullmatch, words)]) >= max(len(words), 1)
    blanks = BLANKS - {"NA"} if are_regions else BLANKS
    spelling: dict[str, str] = {}
    commonest: dict[str, str] = {}
    for text, count in counts.most_common():
        if text not in blanks:
            usual = commonest.setdefault(cells.folded(text), text)
            # In short codes, such as the genotypes AA and Aa, case that is used often is meant.
            is_slip = len(text) > 2 or count == 1 or 10 * count < counts[usual]
            spelling[text] = usual if is_slip else text
    if merged := [_difference(rare, usual) for rare, usual in spelling.items() if rare != usual]:
        more = ", and more" * (len(merged) > 3)
        notes.append(f"In {name_text(str(column.name))}, read {', '.join(merged[:3])}{more}.")
    spelled = pd.array([*map(spelling.get, texts), None], dtype="str").take(places)
    return pd.Series(spelled, column.index, name=column.name)


def _difference(rare: str, usual: str) -> str:
    """Two spellings, from shortly before where they part."""
    n_alike = next(
        (n for n, (a, b) in enumerate(zip(rare, usual, strict=False)) if a != b), len(rare)
    )
    cut = n_alike - 20 if n_alike > 30 else 0
    return " as ".join(quoted("…" * bool(cut) + text[cut:]) for text in (rare, usual))
