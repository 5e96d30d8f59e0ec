"""A user's table: getting it in, checking its columns, and training on it."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import number
from tests.browser.samples import TRUTH_TABLE, csv, fans
from tests.web.client import Server


def test_a_picked_table_trains_in_its_own_names_and_units(tab):
    tab.pick_file("Open a table", "fans.csv", csv(fans()))
    expect(tab("#table-summary")).to_have_text("200 rows, 4 columns")
    expect(tab.field("Column to predict")).to_have_value("speed")
    expect(tab.field("Kind of room")).to_have_value("category")
    tab.use_table("fans.csv", "Open and train")
    tab.finished()
    assert tab.number("#score") > 0.9
    expect(tab("#curves-x-title")).to_contain_text("temperature")
    point, prediction = tab.ask_at(0.7, 0.6)
    assert 25 < point["temperature"] < 40
    assert number(prediction) == pytest.approx(tab.book.predict(point), abs=0.51)


def test_a_dropped_file_with_decimal_commas(tab):
    tab.drop("lüfter.csv", csv(fans(), sep=";", decimal=","))
    expect(tab.field("Decimal mark")).to_have_value("comma")
    expect(tab.field("Kind of temperature")).to_have_value("number")
    expect(tab("#drop-veil")).to_be_hidden()
    tab.use_table("lüfter.csv")


def test_cells_with_one_input_pasted_while_a_setting_has_the_focus(new_tab):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"]).visit(steps_per_frame=100)
    cells = csv(fans()[["temperature", "speed"]], sep="\t")
    tab.page.evaluate("text => navigator.clipboard.writeText(text)", cells)
    tab.field("Seed").focus()
    tab.page.keyboard.press("Control+v")
    tab.use_table("Pasted table", "Open and train")
    tab.finished()
    expect(tab("#curves-y")).to_be_hidden()
    expect(tab.field("Seed")).to_have_value("0")
    point, prediction = tab.ask_at(0.7, 0.6)
    assert number(prediction) == pytest.approx(tab.book.predict(point), abs=0.51)


def test_the_user_picks_the_sheet_the_targets_and_the_inputs(tab):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        fans(40).to_excel(writer, sheet_name="trial", index=False)
        fans().assign(noise=fans().speed / 20).to_excel(writer, sheet_name="all", index=False)
    tab.pick_file("Open a table", "fans.xlsx", workbook.getvalue())
    tab.field("Sheet").select_option("trial")
    expect(tab("#table-summary")).to_have_text("40 rows, 4 columns")
    tab.field("Sheet").select_option("all")
    expect(tab("#table-summary")).to_have_text("200 rows, 5 columns")
    tab.field("Column to predict").select_option("speed")
    tab.field("Use of noise").select_option("another target")
    tab.field("Use of humidity").select_option("unused")
    expect(tab("#table-task")).to_contain_text("and noise from 2 inputs")
    tab.use_table("fans.xlsx", "Open and train")
    tab.finished()
    expect(tab("#input-count")).to_have_text("2")
    assert all(" speed " in line and " noise " in line for line in tab.lines)
    expect(tab.field("Showing").locator("option")).to_have_text(["speed", "noise"])

    tab.press("Columns")
    expect(tab.field("Use of humidity")).to_have_value("unused")
    tab.field("Use of humidity").select_option("input")
    expect(tab("#table-task")).to_contain_text("and noise from 3 inputs")


def test_the_preview_names_what_is_odd_and_takes_corrections(tab):
    frame = fans().astype({"humidity": object})
    frame.insert(0, "id", range(1, 201))
    frame.insert(1, "floor", [1, 2, 3, 4] * 50)
    frame.loc[::10, "temperature"] = -999
    frame.loc[5, "humidity"] = "broken"
    frame.loc[[7, 8], "speed"] = None
    tab.pick_file("Open a table", "fans.csv", csv(frame))
    expect(tab.field("Use of id")).to_have_value("unused")
    expect(tab.field("Kind of humidity")).to_have_value("number")
    for remark in ("broken", "2 rows without a target"):
        expect(tab("#table-notes")).to_contain_text(remark)

    tab.press("Treat -999 as missing in temperature")
    expect(tab.field("Missing-value code of temperature")).to_have_value("-999")
    tab.field("Kind of floor").select_option("category")
    tab.use_table("fans.csv")
    tab.write("IF floor IS 2 AND temperature IS low THEN speed IS 300")
    assert list(tab.book.ranges) == ["temperature"]
    assert tab.book.ranges["temperature"][0] >= 10


def test_an_unclear_decimal_mark_is_asked_about(tab):
    rows = [f"1,{100 + 7 * i}\t2,{900 - 11 * i}\n" for i in range(40)]
    tab.pick_file("Open a table", "unclear.txt", "".join(["depth\tyield\n", *rows]))
    tab.press("Comma")
    tab.use_table("unclear.txt")
    tab.write("IF depth IS low THEN yield IS 2.8")
    assert tab.book.ranges["depth"][1] < 2


def test_a_file_that_cannot_be_used_gets_its_cause_and_the_run_stays(xor):
    xor.pick_file("Open a table", "empty.csv", "")
    expect(xor.notice).to_contain_text("is empty")
    xor.pick_file("Open a table", "broken.json", '{"rules": 3}')
    expect(xor.notice).to_contain_text("not a fuzzyweb model file")
    xor.pick_file("Open a table", "flat.csv", csv(fans().assign(speed=5)))
    xor.field("Column to predict").select_option("speed")
    expect(xor("#table-problem")).to_contain_text("speed")
    expect(xor.button("Open and train")).to_be_disabled()
    xor.press("Cancel")
    xor.page.reload()
    expect(xor("#rules .printed")).to_have_text(TRUTH_TABLE)


def test_a_table_given_to_the_server_is_what_the_page_opens_on(new_tab, tmp_path):
    path = tmp_path / "fans.csv"
    path.write_text(csv(fans()))
    with Server(path) as server:
        tab = new_tab(server).visit(steps_per_frame=100)
        expect(tab("#watch")).to_contain_text("fans.csv")
        assert tab.train().number("#score") > 0.9


def test_a_text_input_has_a_band_of_its_own_for_each_category(new_tab):
    lines = "IF room IS hall THEN speed IS 300", "IF room IS NOT hall THEN speed IS 1300"
    tab = new_tab().begin_with(*lines, table=csv(fans()))
    tab.field("Up").select_option("room")
    expect(tab("#curves-y-title")).to_contain_text("room")
    ups = [0.25, 0.36, 0.4, 0.44, 0.48, 0.6]
    rooms = [tab.ask_at(0.3 + up / 2, up)[0]["room"] for up in ups]
    levels = [tab.level_at(0.5, up) for up in ups]
    assert set(rooms) == {"hall", "kitchen"}
    assert all(level < 0.1 or level > 0.8 for level in levels)
    assert levels[0] < 0.1 < 0.8 < levels[-1]
