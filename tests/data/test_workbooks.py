"""What a sheet shows is what is read, in xlsx and in xls."""

import io
import re
import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter
import xlwt
from pandas.testing import assert_frame_equal

from fuzzyweb import FuzzywebError, read_table
from fuzzyweb.data.reading import load_table
from tests.data.shapes import homes, rows_of, workbook


def xlsx(rows, merged=(), **options):
    """A cell is a value, or a value and its format. Regions are top, bottom, left and right."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet()
        for top, bottom, left, right in merged:
            sheet.merge_range(top, left, bottom, right, None)
        for row, place, (value, code, *stored) in each_cell(rows):
            sheet.write(row, place, value, book.add_format({"num_format": code}), *stored)
    return file.getvalue()


def xls(rows, merged=()):
    file, book = io.BytesIO(), xlwt.Workbook()
    sheet = book.add_sheet("sheet", cell_overwrite_ok=True)
    for region in merged:
        sheet.merge(*region)
    for row, place, (value, code) in each_cell(rows):
        sheet.write(row, place, value, xlwt.easyxf(num_format_str=code))
    book.save(file)
    return file.getvalue()


def each_cell(rows):
    for row, cells in enumerate(rows):
        for place, cell in enumerate(cells):
            if cell is not None:
                yield row, place, cell if isinstance(cell, tuple) else (cell, "General")


def rewritten(content, *changes):
    """With each pattern replaced in every part. One that matches nothing is a slip in the test."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for pattern, new in changes:
        assert any(re.search(pattern, text) for text in parts.values()), pattern
        parts = {name: re.sub(pattern, new, text) for name, text in parts.items()}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def columns_of(content):
    frame = load_table(content).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


both_formats = pytest.mark.parametrize("save", [xlsx, xls])


@both_formats
@pytest.mark.parametrize(
    ("code", "stored", "value", "unit"),
    [
        ("0%", 0.45, 45, "%"),
        ("0.00%", 0.07, 7, "%"),
        ("[Blue]0.0%;[Red](0.0%)", -0.125, -12.5, "%"),
        ("0.0\xa0%", 0.011, 1.1, "%"),
        ("0.0_%", 11.37, 11.37, ""),
        ("0.0*%", 11.37, 11.37, ""),
        ('0.0" % of sales"', 11.37, 11.37, ""),
        ("0.0\\%", 11.37, 11.37, "%"),
        ('[Red]#,##0 "days"', 11.37, 11.37, ""),
        ("[$SEK-41D] 0.00E+00", 11.37, 11.37, ""),
        ("[h]:mm", 1.5, 36, "h"),
        ("h:mm", 1.25, 30, "h"),
        ("[$-F400]h:mm:ss AM/PM", 0.75, 18, "h"),
        ("dd/mm/yyyy", 45_000, "2023-03-15", ""),
        ("mmm-yy", 1, "1900-01-01", ""),
        ("yyyy-mm-dd hh:mm", 45_000.5, "2023-03-15 12:00:00", ""),
    ],
)
def test_a_format_gives_a_number_its_meaning(save, code, stored, value, unit):
    table = load_table(save([["n", "x"], *([n, (stored, code)] for n in (3, 1, 2))]))
    assert table.frame["x"].tolist() == [value] * 3
    assert table.format("x").unit == unit


@both_formats
def test_columns_that_start_far_down_are_read_like_any_other(save):
    rows = [["n", "share", "mass"], *([n] for n in range(400)), [1, (0.45, "0%"), 1.234]]
    assert load_table(save([*rows, [2, (0.5, "0%"), 567]])).frame.tail(2).values.tolist() == [
        [1, 45, 1.234],
        [2, 50, 567],
    ]


def test_a_cell_that_lost_its_per_cent_format_is_never_on_another_scale():
    def with_cell(cell):
        return load_table(xlsx([["n", "x"], [1, (0.45, "0%")], [5, cell], [2, (0.2, "0%")]]))

    assert with_cell(0.3).frame["x"].tolist() == [45, 30, 20]
    assert "0.3 in row 3 was read as 30%" in with_cell(0.3).notes[0]
    assert with_cell(30).notes == ("x is read as text: it mixes per cents and plain numbers.",)


@both_formats
def test_merged_cells_have_their_value_but_titles_and_totals_do_not_spread(save):
    rows = [
        [None, "Orders by region"],
        [None, "region", "fee", "low", "high"],
        [None, "north", 10, 1, 2],
        [None, None, None, 3, 4],
        [None, None, 20, 7, None],
        [None, "south", None, 5, 9],
        [None, None, 5, 2, 8],
        [None, "Total", 35, 18, 23],
    ]
    content = save(rows, [(0, 0, 1, 4), (2, 4, 1, 1), (5, 6, 1, 1), (2, 3, 2, 2), (4, 4, 3, 4)])
    assert columns_of(content) == {
        "region": ["north"] * 3 + ["south"] * 2,
        "fee": [10, 10, 20, None, 5],
        "low": [1, 3, 7, 5, 2],
        "high": [2, 4, 7, 9, 8],
    }
    assert "Filled 5 merged cells" in load_table(content).notes[-1]


@both_formats
def test_merging_for_looks_adds_no_row_or_column(save):
    rows = [["town", None, "n"], [], ["Elm", None, 4], [], ["Oak", None, 7], []]
    merged = [(top, top + 1, *places) for top in (0, 2, 4) for places in ((0, 1), (2, 2))]
    assert columns_of(save(rows, merged)) == {"town": ["Elm", "Oak"], "n": [4, 7]}


@both_formats
def test_a_header_of_two_merged_rows_names_every_column(save):
    rows = [["k", "Old", None, "New"], [None, *"whwh"], ["x", 1, 2, 3, 4], ["y", 2, 3, 5, 6]]
    found = columns_of(save(rows, [(0, 1, 0, 0), (0, 0, 1, 2), (0, 0, 3, 4)]))
    assert list(found) == ["k", "Old w", "Old h", "New w", "New h"]


def test_stored_results_are_read_even_if_nearly_all_are_zero():
    flags = [0] * 300 + [1]
    rows = [["x", "flag"], *([n, ("=A2>299", "General", flag)] for n, flag in enumerate(flags))]
    assert columns_of(xlsx(rows))["flag"] == flags


def test_a_formula_may_give_a_blank():
    rows = [[n, ('=IF(A2>8,"big","")', "General", "big" * (n > 8))] for n in range(10)]
    assert columns_of(xlsx([["x", "size"], *rows]))["size"] == [None] * 9 + ["big"]


@pytest.mark.parametrize("save", [xlsx, lambda rows: workbook(sheet=rows)])
def test_a_few_formulas_without_values_are_named_and_are_not_zeros(save):
    table = load_table(save([["x", "y"], *([n, n * 2] for n in range(1, 40)), [40, "=A41*2"]]))
    assert table.strays["y"].to_dict() == {41: "#NO VALUE"}
    assert table.frame["y"].min() == 2


STRICT = [
    (r"schemas.openxmlformats.org/(\w+)/2006/main", r"purl.oclc.org/ooxml/\1/main"),
    ("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
]
OTHER_WRITERS = {
    "Strict Open XML": STRICT,
    "an empty fill": [(r"<fill>.*?</fill>", "<fill/>")],
    "styles that are not there": [(r"<cellXfs.*</cellXfs>", "")],
    "odd fonts": [("<font>", '<font><family val="34"/><color rgb="red"/><glow/>')],
    "prefixes": [
        (r"<(/?)(sheetData|row|c|v|si|t|sheet)\b", r"<\1x:\2"),
        (r'xmlns=("[^"]*spreadsheetml/2006/main")', r"xmlns=\1 xmlns:x=\1"),
    ],
    "no addresses": [(r' r="\w+"', "")],
    "a wrong size": [(r'<dimension ref="[^"]*"', '<dimension ref="A1"')],
    "whole paths": [('Target="worksheets', 'Target="/xl/Worksheets')],
    "indented": [(r"(<(c|v|row|t)[ >]|</(c|si)>)", r"\n  \1")],
    "runs and pronunciation": [
        ("<t>New York</t>", "<r><t>New</t></r><r><t>_x0020_York</t></r><rPh><t>nyu</t></rPh>")
    ],
}


@pytest.mark.parametrize("writer", OTHER_WRITERS)
def test_workbooks_of_other_programs_open(writer):
    frame = homes(300).dropna().reset_index(drop=True)
    assert_frame_equal(read_table(rewritten(xlsx(rows_of(frame)), *OTHER_WRITERS[writer])), frame)


def test_strict_dates_times_and_per_cents_read_as_the_usual_ones_do():
    row = [(45_000, "d-mmm-yy"), (0.3125, "h:mm"), (1.5, "[h]:mm"), (0.45, "0%")]
    usual = xlsx([["day", "clock", "span", "share"], row, row])
    spelled = {"45000": "2023-03-15T00:00:00Z", "0.3125": "07:30:00.000", "1.5": "PT36H"}
    changes = [(f"><v>{days}<", f' t="d"><v>{text}<') for days, text in spelled.items()]
    assert columns_of(rewritten(usual, *STRICT, *changes)) == columns_of(usual)


def test_days_may_be_counted_from_1904():
    moments = [(date(2024, 2, 29), "d/m/yy"), (datetime(2024, 3, 1, 6), "d/m/yy h:mm")]
    rows = [["day", "clock"], *([moment, (time(7, 30), "h:mm")] for moment in moments)]
    assert columns_of(xlsx(rows, date_1904=True)) == {
        "day": ["2024-02-29", "2024-03-01 06:00:00"],
        "clock": [7.5, 7.5],
    }


def test_an_xls_file_gives_the_same_table():
    frame = homes(30).assign(sold=["True", "False"] * 15)
    assert_frame_equal(read_table(xls(rows_of(frame.assign(sold=[True, False] * 15)))), frame)


@pytest.mark.parametrize(
    "content",
    [
        xls(rows_of(homes(200)))[:9000],
        rewritten(xlsx([["a"], [1]]), ("</sheetData>.*", "")),
        rewritten(xlsx([["a"], [1]]), ("<sst ", '<!DOCTYPE sst [<!ENTITY a "b">]><sst ')),
    ],
    ids=["a cut xls", "a cut sheet", "an entity"],
)
def test_damage_is_named_in_plain_words(content):
    with pytest.raises(FuzzywebError, match=r"it is damaged, cut short.* as xlsx or CSV\.$"):
        read_table(content)


def test_an_xls_file_with_a_password_says_so():
    # The record that follows the workbook's first one becomes the one that holds a password.
    locked = xls([["a"], [1]]).replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\0\0", 1)
    with pytest.raises(FuzzywebError, match="has a password"):
        read_table(locked)
