"""A file as people save it gives the clean file's table, or a message that names the cause."""

import datetime
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

from fuzzyweb import FuzzywebError, read_table
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.table import ReadOptions
from fuzzyweb.data.task import prepare
from fuzzyweb.exports import export
from fuzzyweb.rules.file_format.storage import dumps
from tests.data.shapes import SHAPES, as_bytes, homes, rows_of, saved, styled, with_line, workbook
from tests.rules.samples import CARS, FAN


def columns_of(content, **options):
    frame = load_table(as_bytes(content), ReadOptions(**options)).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize("n_rows", [12, 260], ids=["short", "longer than the sample"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_clean_table(shape, n_rows):
    frame = homes(n_rows)
    assert_frame_equal(read_table(as_bytes(SHAPES[shape](frame))), frame, check_exact=True)


@pytest.mark.parametrize("shape", ["commas", "decimal commas", "tabs", "single spaces"])
def test_a_file_without_a_header_keeps_its_first_row(shape):
    frame = homes(30)
    table = load_table(SHAPES[shape](frame).partition("\n")[2].encode())
    assert list(table.frame) == [f"column_{number}" for number in range(1, 6)]
    assert_frame_equal(table.frame.set_axis(frame.columns, axis=1).reset_index(drop=True), frame)
    assert "No header was found, so the columns are numbered." in table.notes


READINGS = {
    "a\n1,5\n2,25\n": {"a": [1.5, 2.25]},
    "a\nNew York\nSan Jose\n": {"a": ["New York", "San Jose"]},
    "a b\n120 345\n7.125 200.5\n": {"a": [120, 7.125], "b": [345, 200.5]},
    "1.125 200.375\n3.250 400.125\n": {"column_1": [1.125, 3.25], "column_2": [200.375, 400.125]},
    "a,b\n1,5\n": {"a": [1], "b": [5]},
    "7,5\n2,6\n": {"column_1": [7, 2], "column_2": [5, 6]},
    "1,5;2,5\n3,5;0,5\n": {"column_1": [1.5, 3.5], "column_2": [2.5, 0.5]},
    "m, kg;h, cm\n1,5;2,5\n3,5;0,5\n": {"m, kg": [1.5, 3.5], "h, cm": [2.5, 0.5]},
    "room,n\nHall 3,1\nHall 4,2\n": {"room": ["Hall 3", "Hall 4"], "n": [1, 2]},
    "tags,n\n" + "x|y|z,1\n" * 40: {"tags": ["x|y|z"] * 40, "n": [1] * 40},
    "tags\tn\n" + "x,y,z\t1\n" * 40: {"tags": ["x,y,z"] * 40, "n": [1] * 40},
    "a\t\tb\n1\t\t2\n3000000\t4\n5\t\t7\n": {"a": [1, 3000000, 5], "b": [2, 4, 7]},
    'a,b\n1,"say \\"hi\\", Jo"\n2,x\n': {"a": [1, 2], "b": ['say "hi", Jo', "x"]},
    'a,b\n1,5" pipe\n2,6" pipe\n': {"a": [1, 2], "b": ['5" pipe', '6" pipe']},
    '"a\n(m)",b\n1,"x\ny"\n2,z\n': {"a (m)": [1, 2], "b": ["x y", "z"]},
    "a,a,\n1,2,3\n4,5,9\n": {"a": [1, 4], "a_2": [2, 5], "column_3": [3, 9]},
    '"a" "b"\n"1" 5 2\n"2" 6 NA\n': {"column_1": [1, 2], "a": [5, 6], "b": [2, None]},
    "# of rooms,b\n3,2\n5,7\n": {"# of rooms": [3, 5], "b": [2, 7]},
    "a,b\nthe 'best' one,1\n'90s,2\nx,3\n": {"a": ["the 'best' one", "'90s", "x"], "b": [1, 2, 3]},
    "a,b\n1,2\n# moved,\n3,5\n": {"a": [1, 3], "b": [2, 5]},
    "#,b\n3,2\n5,7\n": {"#": [3, 5], "b": [2, 7]},
    "flat,b\n# 1,2\n# 2,7\n": {"flat": ["# 1", "# 2"], "b": [2, 7]},
    "a,b\n1,2\n4\n7,8\n": {"a": [1, 4, 7], "b": [2, None, 8]},
    "a,b\nParis,2\nRome,5\nNew York,\n": {"a": ["Paris", "Rome", "New York"], "b": [2, 5, None]},
    "a,b\nJo,2\nAl,5\nMax,9\n": {"a": ["Jo", "Al", "Max"], "b": [2, 5, 9]},
    "a,b\nNone,1\nmild,2\nNA,3\n": {"a": ["None", "mild", None], "b": [1, 2, 3]},
    "a,b\nYes,1\nyes ,2\nYes,3\n": {"a": ["Yes"] * 3, "b": [1, 2, 3]},
    "zip,b\n01234,1\n10115,2\n": {"zip": ["01234", "10115"], "b": [1, 2]},
    "a,b\n10%,(3)\n2.5%,4 kg\n7%,5 kg\n": {"a": [10, 2.5, 7], "b": [-3, 4, 5]},
    "a\n9k\n500\n7k\n20\n1k\n": {"a": [9000, 500, 7000, 20, 1000]},
    "a;b\n1,5;1\n2.5;2\n3,5;3\n": {"a": [1.5, 2.5, 3.5], "b": [1, 2, 3]},
    "a;b\n1.234;0,5\n999;2\n": {"a": [1234, 999], "b": [0.5, 2]},
    "land,2019,2020\nA,1,2\nB,4,3\n": {"land": ["A", "B"], "2019": [1, 4], "2020": [2, 3]},
    "400.5,402,fat\n1,2,3\n4,3,1\n": {"400.5": [1, 4], "402": [2, 3], "fat": [3, 1]},
    "5,oops,3\n1,2,4\n7,3,5\n": {
        "column_1": [5, 1, 7], "column_2": [None, 2, 3], "column_3": [3, 4, 5]
    },
    "a,b\nc,d\n" * 3: {"column_1": ["a", "c"] * 3, "column_2": ["b", "d"] * 3},
    "net,n\n3G,1\n4G,2\n3G,3\nWiFi,5\n": {"net": ["3G", "4G", "3G", "WiFi"], "n": [1, 2, 3, 5]},
    "size,n\n12 kg,1\n13 kg,2\n30 lb,4\n": {"size": ["12 kg", "13 kg", "30 lb"], "n": [1, 2, 4]},
    "beds\n" + "1\n2\n" * 30 + "5+\n" * 2: {"beds": ["1", "2"] * 30 + ["5+"] * 2},
    "area,n\nEU,1\nNA,2\nAS,4\n": {"area": ["EU", "NA", "AS"], "n": [1, 2, 4]},
    "sold,n\nYES,1\nNA,2\nNO,4\n": {"sold": ["YES", None, "NO"], "n": [1, 2, 4]},
    "a,b\nElm,2\nOak,5\nTotal,9\n": {"a": ["Elm", "Oak", "Total"], "b": [2, 5, 9]},
    "a,b\nElm,2\nOak,5\n\nTotal,9\n": {"a": ["Elm", "Oak", "Total"], "b": [2, 5, 9]},
    "a,b\nElm,2\nOak,5\nTotal,7\n": {"a": ["Elm", "Oak"], "b": [2, 5]},
    "Site,north\n\na,b,c\nx,y,z\nx,u,v\n": {"a": ["x", "x"], "b": ["y", "u"], "c": ["z", "v"]},
    "a,b\nElm,2\nOak,5\nSum 41,3\nAsh,8\n": {
        "a": ["Elm", "Oak", "Sum 41", "Ash"], "b": [2, 5, 3, 8]
    },
    "a,b\nParis,tbd\nRome,5\nOslo,7\n": {"a": ["Paris", "Rome", "Oslo"], "b": [None, 5, 7]},
    "sex,size\nm,s\nf,l\nf,xl\n": {"sex": ["m", "f", "f"], "size": ["s", "l", "xl"]},
    "wait,run\n5s,8s\n6s,2s\n9s,4s\n": {"wait": [5, 6, 9], "run": [8, 2, 4]},
    "a,b\n$5,$8\n6,2\n9,4\n": {"a": ["$5", "6", "9"], "b": ["$8", "2", "4"]},
    "pay,n\n<=50K,1\n>50K,2\n<=50K,4\n": {"pay": ["<=50K", ">50K", "<=50K"], "n": [1, 2, 4]},
    "age,n\n<18,1\n18-65,2\n>65,4\n": {"age": ["<18", "18-65", ">65"], "n": [1, 2, 4]},
    "land,<5,>5\nA,1,2\nB,4,3\n": {"land": ["A", "B"], "<5": [1, 4], ">5": [2, 3]},
    "lead\n" + "<0.5\n0.6\n0.7\n" * 9: {"lead": [0.5, 0.6, 0.7] * 9},
    "cars\n" + "1\n2\n>2\n" * 9: {"cars": ["1", "2", ">2"] * 9},
    "depth,fish\nm,1000s\n5,3\n7,4\n9,1\n": {"depth": [5, 7, 9], "fish": [3, 4, 1]},
    "a,b\ntbd,1 kg\n5,4 kg\n7,3 kg\n": {"a": [None, 5, 7], "b": [1, 4, 3]},
    "a,b\ntbd,1.2k\n5,400\n7,950\n": {"a": [None, 5, 7], "b": [1200, 400, 950]},
    "a,b\n<1,<2\n3,5\n7,4\n": {"a": [1, 3, 7], "b": [2, 5, 4]},
    "a,b\nx\0,1\n" + "x,2\n" * 99: {"a": ["x"] * 100, "b": [1] + [2] * 99},
    "From,office\n\nSent,2020-05-04\n\nTown,2001,2002\nA,5,3\nB,4,8\nC,9,1\n": {
        "Town": ["A", "B", "C"], "2001": [5, 4, 9], "2002": [3, 8, 1]
    },
    "lo,x\nlo,y\nhi,x\n": {"column_1": ["lo", "lo", "hi"], "column_2": ["x", "y", "x"]},
    ",Old,,New,\nk,w,h,w,h\nx,1,2,3,4\ny,2,3,5,6\n": {
        "k": ["x", "y"], "Old w": [1, 2], "Old h": [2, 3], "New w": [3, 5], "New h": [4, 6]
    },
}  # fmt: skip


@pytest.mark.parametrize("text", READINGS, ids=lambda text: text[:24])
def test_look_alikes_are_told_apart(text):
    assert columns_of(text) == READINGS[text]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Größe,Länge", "cp1252"),
        ("durée,coût année", "cp1252"),
        ("area (m²),Temp (°C)", "cp1252"),
        ("flow (m³/h),price £", "cp1252"),
        ("Ø mm,Århus", "cp1252"),
        ("Температура,Цена", "cp1251"),
        ("身長,体重", "cp932"),
        ("城市,温度,湿度", "gb18030"),
        ("城市,溫度,濕度", "big5"),
        ("日期,價格 數量", "big5"),
        ("NO2 (µg/m³),Temp °C", "cp1252"),
        ("dust µg/m³,wind", "cp1252"),
        ("Długość,Wysokość", "cp1250"),
        ("město,průměr", "cp1250"),
    ],
)
def test_a_few_letters_above_many_numbers_show_the_encoding(header, encoding):
    text = header + "\n" + "".join(f"{n},{n / 2}\n" for n in range(3000))
    assert list(read_table(text.encode(encoding))) == header.split(",")


@pytest.mark.parametrize(
    ("words", "form", "encoding"),
    [
        *(("yes no", form, "cp1252") for form in ("£{:,}", "–£{}", "¥{}", "{} m³", "{}\xa0°C")),
        ("Café Siân Leeds", "£{:,}", "cp1252"),
        ("Málaga Coruña León", "{} €", "cp1252"),
        ("Łódź Kraków Gdańsk", "{} zł", "cp1250"),
        ("Łódź Warszawa", "{}", "cp1250"),
        ("Plzeň Brno Děčín", "{}\xa0Kč", "cp1250"),
        ("Győr Pécs Szeged", "{} €", "cp1250"),
        *(("の1 あい 東京", "£{}", wide) for wide in ("utf-16", "utf-16-be", "utf-32", "utf-8")),
    ],
)
def test_many_amounts_do_not_drown_a_few_words(words, form, encoding):
    amounts, words = range(1000, 90_000, 37), words.split()
    rows = (f'{words[n % len(words)]},"{form.format(n)}"\r\n' for n in amounts)
    text = "Branch,Loan\r\n" + "".join(rows)
    assert_frame_equal(read_table(text.encode(encoding)), read_table(text.encode()))
    assert read_table(text.encode(encoding))["Loan"].abs().tolist() == [*amounts]


def test_a_guessed_code_page_is_named_and_can_be_overruled():
    data = "Długość,Wysokość\n1,2\n3,4\n".encode("cp1250")
    assert "read as Central European (Windows-1250). If" in read_table(data).attrs["notes"][0]
    assert next(iter(read_table(data, encoding="cp1252"))) == "D³ugoœæ"


def test_a_character_of_another_encoding_is_named_by_its_line():
    data = ("city,n\n" + "Zürich,1\n" * 200_000).encode() + "Köln,2\n".encode("cp1252")
    with pytest.raises(FuzzywebError, match=r"utf-8: line 200002 has a character from another"):
        read_table(data)


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


REFUSALS = {
    "is empty": "\n \n",
    "no rows of data": "a,b\n",
    "has no rows": "a,b\na,b\n",
    "Row 3 has 4 cells, but the header has 3": "a,b,c\n1,2,3\n4,5,6,7\n7,8,1\n",
    "Row 2 has 4 cells, but the header has 2": "a,b\n1,5,2,5\n2,5,3,5\n",
    "Row 3 has 2 cells, but the header has 3. Where spaces": "a b c\n1 2 3\n4 5\n7 8 1\n2 2 2\n",
    "Row 2 has 2 cells, but the header has 3": "floor area price\n12.5 100\n13.5 200\n",
    "quote in row 3 is never closed": 'a,b\n1,x\n2,"y\n3,z\n4,x\n',
    "quote in row 2 is never closed": 'a,b,c\n1,"x,2\n2,y,3\n3,z,4\n4,"x,5\n5,y,1\n',
    "'1,234' is ambiguous": "a\tb\n1,234\t1\n999\t2\n",
    "'1.234' is ambiguous": "a;b\n1.234;1\n2.345;2\n",
    "second table starts at row 6": "a,b\n1,2\n3,4\n5,7\n\nc,d\n1,2\n4,5\n",
    "JSON": '[\n {"a": 1},\n {"a": 2}\n]',
    "seems to be a rule book": str(CARS),
    "a rule book, not a table": dumps(CARS),
    r"\.fis format": export(FAN, "fis"),
    r"\.fll format": export(FAN, "fll"),
    "seems to be prose": "Dear all,\n\nThe figures for the year, such as they are, came in late.\n"
    "We will go over them at the next meeting.\nPlease read them first, and bring your notes.\n",
    "gzipped file is damaged": gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9],
    "Parquet file cannot be read": homes(9).to_parquet()[:-20],
    "second table starts at row 7": "a,b,c\n1,2,3\n3,4,1\n5,7,9\n2,2,8\n\nd,e,f\n" + "4,1,5\n" * 20,
    "second table starts at row 8": "a,b\n1,2\n3,4\n5,7\n2,2\n\nLater\nc,d\n1,2\n4,5\n3,3\n",
    "HTML": "<html><table><tr><td>1</td></tr></table></html>",
    "compressed": lzma.compress(b"a,b\n1,2\n"),
    "zip archive": zipped("table.csv", "a,b\n1,2\n"),
    "binary": bytes(range(256)) * 8,
    "not a workbook that can be read": workbook(homes=[[1]])[:-90],
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_what_cannot_be_read_is_refused_with_its_cause(cause):
    with pytest.raises(FuzzywebError, match=cause):
        read_table(as_bytes(REFUSALS[cause]))


def test_options_settle_what_a_file_leaves_open():
    assert columns_of("a;b\n1.234;1\n", decimal=",")["a"] == [1234]
    assert columns_of("a;b\n1.234;1\n", decimal=".")["a"] == [1.234]
    assert columns_of("5,9\n1,2\n", header=True) == {"5": [1], "9": [2]}
    assert columns_of("a,b\nc,d\n", header=False)["column_1"] == ["a", "c"]
    assert "café" in columns_of("café,b\n1,2\n".encode("mac_roman"), encoding="mac_roman")
    with pytest.raises(FuzzywebError, match="cannot be read as klingon"):
        read_table(b"a,b\n1,2\n", encoding="klingon")


def test_a_path_an_open_file_and_a_wrong_suffix_all_work(tmp_path):
    path = tmp_path / "homes.xls"
    path.write_text(saved(homes(12), sep="\t"), "utf-8")
    with path.open("rb") as file:
        for source in (path, str(path), file):
            assert_frame_equal(read_table(source), homes(12))
    with pytest.raises(FuzzywebError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("word", ["oops", "#DIV/0!", "inf", "3\x005"])
@pytest.mark.parametrize("row", [3, 290])
def test_a_stray_word_is_a_blank_whose_place_is_given(word, row):
    text = with_line(saved(homes(300)), row - 1, f"Zürich,{word},5,1,2")
    with pytest.warns(UserWarning, match=f"área holds numbers.* in row {row}"):
        frame = read_table(text.encode())
    assert frame["área"].drop(row - 2).tolist() == homes(300)["área"].tolist()
    assert np.isnan(frame["área"][row - 2])


def test_a_decimal_mark_that_shows_only_far_down_is_still_found():
    text = "a;b\n" + "1.250;7\n" * 300 + "2;0,5\n"
    assert columns_of(text) == {"a": [1250] * 300 + [2], "b": [7] * 300 + [0.5]}


def test_a_row_that_lost_a_cell_is_named_and_not_trained_on():
    text = with_line(saved(homes(30)).replace("\n", ",,\n"), 7, "Zürich,5000,1.5,700,,")
    table = load_table(text.encode())
    assert len(table.frame) == 31
    assert table.slipped_rows == (8,)
    assert "Row 8 has 6 cells and not 7" in table.notes[0]
    assert 8 not in prepare(table).inputs.index


def test_a_sheet_is_chosen_by_name_and_the_others_are_listed():
    content = workbook(first=rows_of(homes(20)), Second=[["a", "b"], [1, 2]])
    assert load_table(content).notes == ("Read the sheet first. The others: Second.",)
    assert columns_of(content, sheet="second") == {"a": [1], "b": [2]}
    with pytest.raises(FuzzywebError, match="no sheet third, only first, Second"):
        read_table(content, sheet="third")


def test_a_workbook_s_dates_truths_and_errors_read_as_in_its_csv():
    rows = [[datetime.date(2024, 1, n), n % 2 == 0, n / 2] for n in range(1, 9)]
    rows[2][2] = "#N/A"
    rows.insert(0, ["day", "open", "rain"])
    assert columns_of(workbook(days=rows)) == columns_of(saved(pd.DataFrame(rows), header=False))


def test_the_header_row_can_be_chosen_and_the_guesses_are_shown():
    text = "Größe;Länge\n1,5;2\nc;d\n3;4\n5;9\n"
    table = load_table(("Bericht\n" + text.replace("c;d\n", "")).encode("cp1252"))
    assert table.options == ReadOptions(None, True, 2, "cp1252", ",")
    assert table.top_rows[:2] == ((1, ["Bericht", ""]), (2, ["Größe", "Länge"]))
    assert columns_of(text, header_row=3) == {"c": [3, 5], "d": [4, 9]}
    with pytest.raises(FuzzywebError, match="Row 9 cannot be the header"):
        read_table(text.encode(), header_row=9)


def test_cells_longer_than_the_csv_module_s_limit_and_than_a_block_are_read():
    essay = "word, word\n" * 150_000 + "end"
    assert columns_of(f'a,b\n1,"{essay}"\n2,x\n')["b"] == [essay.replace("\n", " "), "x"]


def test_even_and_uneven_blocks_of_a_long_file_keep_their_row_numbers():
    rows = [f"{n},{n % 7}.5,{'x' * 90}" for n in range(30_000)]
    rows[15_000] = '15000,oops,"x, y"\n'
    table = load_table("\n".join(["a,b,c", *rows]).encode())
    assert table.frame["a"].tolist() == list(range(30_000))
    assert table.strays["b"].to_dict() == {15_002: "oops"}
    assert table.frame.index[-1] == 30_002


def test_a_note_shows_where_two_long_spellings_differ():
    name = "The Northern Valley Kiln and Pottery Supply Company "
    table = load_table(f"maker,n\n{name}Ltd,1\n{name}Ltd,2\n{name}LTD,5\n".encode())
    assert "Company LTD' as '…" in table.notes[0]
    assert table.notes[0].endswith("Company Ltd'.")


def test_per_cent_cells_read_as_they_are_shown_and_a_year_above_them_does_not():
    rows = [["land", 2019, 2020], ["A", 0.07, 0.5], ["B", 1.25, 0.035]]
    assert columns_of(styled(rows, "0%")) == {
        "land": ["A", "B"],
        "2019": [7, 125],
        "2020": [50, 3.5],
    }
    assert columns_of(styled(rows, '0"%"'))["2019"] == [0.07, 1.25]


def with_stored_zeros(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
    return file.getvalue()


@pytest.mark.parametrize("save", [lambda rows: workbook(sheet=rows), with_stored_zeros])
def test_formulas_without_values_are_named_and_never_passed_over(save):
    rows = [["length", "width", "area"], *([n, n * 3 % 7, f"=A{n}*B{n}"] for n in range(2, 12))]
    table = load_table(save([*rows, [], ["Total", "=SUM(B2:B11)"]]))
    with pytest.raises(FuzzywebError, match=r"^area holds formulas without values.*save it again"):
        prepare(table)
    assert "area holds formulas" in " ".join(prepare(table, Choices(["width"])).notes)


@pytest.mark.parametrize(
    "rows",
    [
        "5s,8n,8n",
        "d,c,c\n,,class",
        "string,continuous,continuous\nmeta,,class",
        "<chr>,<dbl>,<int>",
        "VARCHAR(20),float64,float64",
    ],
)
def test_rows_of_types_under_the_header_are_skipped_and_named(rows):
    frame = homes(30)[["city", "área", "price"]]
    found = read_table(with_line(saved(frame), 1, rows).encode())
    assert_frame_equal(found, frame)
    assert found.attrs["notes"][0].startswith("Row 2, under the header, declares types")


@pytest.mark.parametrize(
    "rows", ["d,d,d\n,,class", "d,m f,yes no\n,,class", "Which deck?,Your sex,Were you saved?"]
)
def test_a_second_header_above_words_is_skipped_but_one_rare_word_is_data(rows):
    text = "deck,sex,saved\n" + "first,m,yes\nthird,f,no\nd,f,no\n" * 8
    assert columns_of(with_line(text, 1, rows)) == columns_of(text)
    assert columns_of(with_line(text, 1, "crew,x,no"))["deck"][0] == "crew"


@pytest.mark.parametrize(
    ("bound", "limit"),
    [("<15", 15), ("> 90", 90), ("≤0,5", 0.5), (">=1.200,5", 1200.5), ("90+", 90), ("<-3", -3)],
)
def test_a_bound_is_read_as_its_limit_in_inputs_and_targets(bound, limit):
    cells = [bound] * 40 + [str(n) for n in range(20, 50)]
    task = prepare(load_table(("x;y\n" + "".join(f"{c};{c}\n" for c in cells)).encode()))
    assert (
        task.inputs["x"].tolist() == task.targets["y"].tolist() == [limit] * 40 + [*range(20, 50)]
    )
    assert f"In y, a bound is read as its limit: {bound!r} is {limit}." in task.notes


@pytest.mark.parametrize("target", ["y", "level"])
def test_two_spellings_of_a_number_are_pointed_out_and_differ_as_categories(target):
    levels = ["1.1", "1.10", "1.2"] * 10
    table = load_table(saved(pd.DataFrame({"level": levels, "y": np.arange(30) / 4})).encode())
    assert "two spellings of one number recur: '1.1' and '1.10'" in table.notes[0]
    task = prepare(table, Choices([target], kinds={"level": "category"}))
    assert task.inputs.join(task.targets)["level"].tolist() == levels
    assert not load_table(b"level,y\n" + b"1,2\n1.0,3\n2.5,1\n" * 10).notes


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a;b\n1,234;1\n2,345;2\n", "1.234 or 1234. The decimal mark was taken to be ','"),
        ("a\tb\n1.234\t1\n2.345\t2\n", "1.234 or 1234. The decimal mark was taken to be '.'"),
        ("a,b,c\n1,2,3\n4,6\n7,8,1\n", "Row 3 has 2 cells and not 3."),
        ("a,b\nElm,2\nOak,5\nTotal,9\n", "Row 4 is named like a total, but does not add up"),
    ],
)
def test_what_could_be_meant_otherwise_has_a_note(text, note):
    assert note in " ".join(load_table(text.encode()).notes)


@pytest.mark.parametrize("separator", [",", " "])
def test_a_comment_between_rows_to_predict_is_no_row(separator):
    text = "weight,origin\n2000,usa\n# new ones\n3000,usa\n\n2500,usa\n".replace(",", separator)
    assert load_table(text.encode(), book=CARS).frame.index.tolist() == [2, 4, 5, 6]
