"""Every guess about a table can be overruled, and every choice applies or is refused aloud."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.samples import FAN_RULES, csv, fans


def column_names(tab):
    return tab.field("Column to predict").locator("option")


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def test_the_preview_follows_the_header_row_the_encoding_and_the_decimal_mark(tab):
    rows = "".join(f"{n * 7 % 31};{n % 7},5;{n * 3 % 17}\n" for n in range(40))
    tab.pick_file("Open a table", "a.csv", f"długość;b;c\nd;e;f\n{rows}".encode("cp1250"))
    tab.type("Header row", 2)
    expect(column_names(tab)).to_have_text(["d", "e", "f"])
    tab.field("Use of d").select_option("unused")
    tab.field("Decimal mark").select_option("comma")
    tab.field("Encoding").select_option("Western (Windows-1252)")
    expect(tab("#top-rows")).to_contain_text("d³ugoœæ")
    tab.field("Encoding").select_option("Central European (Windows-1250)")
    expect(tab("#top-rows")).to_contain_text("długość")
    expect(tab.field("Use of d")).to_have_value("unused")

    tab.type("Header row", 900)
    expect(tab("#table-problem")).to_contain_text("Row 900")
    expect(tab.button("Open only")).to_be_disabled()
    tab.type("Header row", 1)
    expect(column_names(tab)).to_have_text(["długość", "b", "c"])
    tab.use_table("a.csv")
    expect(tab("#curves-x-title")).to_contain_text("długość")


def test_a_file_that_fails_at_first_can_be_read_another_way(tab):
    rows = [f"1,{100 + 7 * i}\t2,{900 - 11 * i}\n" for i in range(40)]
    tab.pick_file("Open a table", "a.txt", "".join(["depth\tyield\n", *rows]))
    tab.press("Choose how to read it…")
    expect(tab("#table-problem")).to_contain_text("decimal")
    tab.field("Encoding").select_option("UTF-16")
    expect(tab("#table-problem")).to_contain_text("utf-16")
    tab.field("Decimal mark").select_option("comma")
    tab.field("Encoding").select_option("automatic")
    expect(tab("#table-summary")).to_have_text("40 rows, 2 columns")
    tab.use_table("a.txt")


def test_changing_the_target_leaves_an_id_out(tab):
    frame = fans().assign(id=np.random.default_rng(0).permutation(200) + 1000)
    tab.pick_file("Open a table", "fans.csv", csv(frame))
    tab.field("Column to predict").select_option("id")
    tab.field("Kind of id").select_option("category")
    tab.field("Column to predict").select_option("humidity")
    expect(tab.field("Use of id")).to_have_value("unused")
    expect(tab.field("Use of speed")).to_have_value("input")
    tab.field("Use of id").select_option("input")
    expect(tab("#table-task")).to_contain_text("from 4 inputs")


def test_a_code_with_a_decimal_comma_is_one_code(tab):
    frame = fans()
    frame.loc[::10, "temperature"] = -99.9
    frame.loc[1, "temperature"] = 9
    tab.pick_file("Open a table", "fans.csv", csv(frame, sep=";", decimal=","))
    tab.type("Missing-value code of temperature", "none")
    expect(tab("#table-problem")).to_contain_text("must be a number")
    tab.type("Missing-value code of temperature", "-99,9")
    expect(tab("#table-notes")).to_contain_text("-99.9 is read as blank in temperature (20 cells)")
    expect(tab("#table-notes li").filter(has_text="read as blank")).to_have_count(1)
    expect(tab.field("Missing-value code of temperature")).to_have_value("-99,9")


def test_the_split_the_weights_and_an_order_are_chosen_before_training(tab):
    frame = fans().assign(house=[f"h{n % 20}" for n in range(200)], days=np.arange(200) % 3 + 1)
    frame["fast"] = np.where(frame.pop("speed") > 1000, "yes", "no")
    tab.pick_file("Open a table", "fans.csv", csv(frame))
    expect(tab("#table-split")).to_contain_text("random split")
    tab.field("Split").select_option("by the group")
    expect(tab.button("Open only")).to_be_disabled()
    tab.field("Use of house").select_option("group")
    tab.field("Use of days").select_option("weight")
    tab.field("Balance the classes").check()
    tab.press("Order of room")
    for room in ("office", "hall", "kitchen"):
        tab.press(room)
    expect(tab("#columns")).to_contain_text("office < hall < kitchen")
    tab.use_table("fans.csv")
    expect(tab("#input-count")).to_have_text("3")
    for remark in ("days", "balanc"):
        expect(tab("#about-data")).to_contain_text(remark)
    tab.write("IF room IS AT LEAST hall THEN ODDS OF yes TIMES 2")
    expect(tab("#score-remarks")).to_contain_text("split by house")
    expect(tab("#book-text")).to_contain_text("one of office, hall, kitchen (in order)")


def test_keeping_the_rules_refuses_a_choice_that_they_cannot_take(fan):
    fan.press("Columns")
    fan.field("Use of room").select_option("unused")
    fan.press("Keep my rules")
    expect(fan("#table-problem")).to_contain_text("These rules have the input room")
    fan.field("Use of room").select_option("input")
    fan.field("Split").select_option("last rows of the file")
    fan.use_table("fans.csv", "Keep my rules")
    expect(fan("#rules .printed")).to_have_text(FAN_RULES)
    fan.press("Columns")
    expect(fan("#table-split")).to_contain_text("latest by row order")


def test_predictions_are_for_the_sheet_with_the_books_columns_or_for_another(fan):
    book = workbook(
        costs=pd.DataFrame({"item": ["a", "b"], "price": [1, 2]}), may=fans(9), june=fans(7)
    )
    fan.press("Save")
    _, text = fan.downloaded(lambda: fan.pick_file("Predictions for a table…", "new.xlsx", book))
    assert len(pd.read_csv(io.StringIO(text)).predicted_speed) == 9
    expect(fan.notice).to_contain_text("Read the sheet may")

    fan.press("Choose another sheet…")
    fan.field("Sheet").select_option("costs")
    fan.press("Save predictions")
    expect(fan("#prediction-dialog")).to_contain_text("temperature")
    fan.field("Sheet").select_option("june")
    _, text = fan.downloaded(lambda: fan.press("Save predictions"))
    assert len(pd.read_csv(io.StringIO(text)).predicted_speed) == 7
