"""Tables and models go up; books, reports and predictions come down."""

import codecs
import gzip
import io
import json
import socket
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.about import read_about
from fuzzyweb.exports import FORMATS
from fuzzyweb.rules.file_format.storage import loads
from tests.web.samples import assert_surface_is_the_printed_book, cars, csv, printed_book, wave

RULE = "IF weight IS low AND origin IS NOT usa THEN mpg IS 36"


def refusal(tab, path, body=None):
    status, _, reply = tab.http(path, body)
    assert 400 <= status < 500, reply
    return json.loads(reply)


def roles(preview):
    return {column["name"]: (column["kind"], column["role"]) for column in preview["columns"]}


def test_a_preview_leaves_the_run_alone_and_follows_the_choices(tab):
    tab.act("step")
    frame = cars().assign(power=lambda f: f.power.mask(f.index == 3, -999))
    frame.insert(0, "wheels", 4)
    preview = tab.post("/table?name=cars.csv", csv(frame))
    assert (preview["name"], preview["n_rows"], preview["problem"]) == ("cars.csv", 200, None)
    assert preview["head"][3][2] == "-999"
    assert roles(preview) == {
        "wheels": ("constant", "unused"),
        "weight": ("number", "input"),
        "power": ("number", "input"),
        "origin": ("category", "input"),
        "mpg": ("number", "target"),
    }
    assert "constant" in tab.post("/table/preview", {"targets": ["wheels"]})["problem"]
    assert (tab.caught_up().state["data"]["key"], tab.status["step"]) == ("xor", 1)

    choices = {
        "targets": ["origin"],
        "inputs": ["power", "mpg"],
        "missing_codes": {"power": [-999]},
    }
    assert tab.post("/table/preview", choices)["classify"]
    tab.post("/table/use", choices)
    data = tab.caught_up().state["data"]
    assert data["classes"] == ["europe", "japan", "usa"]
    assert [(v["name"], v["low"] > 0) for v in data["inputs"]] == [("power", True), ("mpg", True)]

    tab.post("/table?name=cancelled.csv", csv(wave(30, 3)))
    again = tab.post("/table", None)
    assert (again["name"], again["choices"]) == ("cars.csv", choices)
    assert tab.post("/table/preview", {})["name"] == "cars.csv"


def test_another_sheet_is_read_without_sending_the_workbook_again(tab):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as workbook:
        cars().to_excel(workbook, sheet_name="cars", index=False)
        wave(40, 3).to_excel(workbook, sheet_name="wave", index=False)
    assert tab.post("/table?name=two.xlsx", file.getvalue())["offers"]["sheets"] == ["cars", "wave"]
    assert tab.post("/table/preview", {"sheet": "wave"})["n_rows"] == 40
    assert "wave" in refusal(tab, "/table/preview", {"sheet": "none"})["error"]
    tab.post("/table/use", {"sheet": "wave"})
    assert tab.caught_up().state["data"]["targets"] == ["y"]


def test_what_is_overruled_applies_until_it_is_left_to_be_guessed_again(tab):
    text = "Prüfstand;Nord;Süd\nGröße;Maß;Ziel\n" + "".join(
        f"{n};{n % 7},5;{n % 5}\n" for n in range(30)
    )
    first = tab.post("/table", text.encode("cp1252"))
    assert [number for number, _ in first["top_rows"][:3]] == [1, 2, 3]
    asked = {"header_row": 1, "encoding": "cp1251", "decimal": "."}
    overruled = tab.post("/table/preview", asked)
    assert asked.items() <= overruled["reading"].items()
    assert list(roles(overruled)) == ["Prьfstand", "Nord", "Sьd"]
    assert tab.post("/table/preview", {})["reading"] == first["reading"]


@pytest.mark.parametrize("packed", [lambda f: f.to_parquet(), lambda f: gzip.compress(csv(f))])
def test_parquet_and_gzip_open_like_plain_text(tab, packed):
    plain = tab.use_table(csv(cars())).state["data"]["inputs"]
    assert tab.use_table(packed(cars())).state["data"]["inputs"] == plain


def test_the_split_and_the_weights_reach_the_rows(tab):
    frame = cars().assign(fleet=np.arange(200) // 8 * 3 % 25, share=np.arange(200) % 4)
    tab.post("/table", csv(frame))
    choices = {"targets": ["origin"], "split": "group", "group": "fleet", "weight": "share"}
    preview = tab.post("/table/preview", choices | {"class_weight": "balanced"})
    assert preview["split"]["name"] == "split by fleet"
    assert preview["split"]["test"] % 8 == 0
    assert [roles(preview)[name][1] for name in ("fleet", "share")] == ["group", "weight"]

    def score(**weights):
        tab.use_table(csv(frame), targets=["mpg"], excluded=["share"], split="latest", **weights)
        assert tab.status["split"] == "latest by row order"
        return tab.edit("write", text=RULE).status["score"]

    assert score(weight="share") != pytest.approx(score())


def test_kept_rules_take_the_choices_that_they_can_and_refuse_the_others(tab):
    frame = cars().assign(power=lambda f: f.power.mask(f.index % 9 == 3, -999))
    choices = {
        "missing_codes": {"power": ["-999"]},
        "orders": {"origin": ["usa", "japan", "europe"]},
    }
    tab.use_table(csv(frame), **choices).finish()
    score, rules = tab.status["score"], tab.rules
    for choice in (
        {"targets": ["power"]},
        {"excluded": ["weight"]},
        {"kinds": {"power": "category"}},
    ):
        assert "These rules" in refusal(tab, "/table/use", choice | {"keep_book": True})["error"]

    for _ in range(2):
        tab.post("/table/use", tab.post("/table", None)["choices"] | {"keep_book": True})
        assert (tab.caught_up().status["score"], tab.rules) == (score, rules)
    tab.post("/table/use", {"keep_book": True, "split": "latest"})
    assert tab.post("/table", None)["split"]["name"] == "latest by row order"


def test_an_ambiguous_decimal_mark_is_asked_for(tab):
    table = "a\tb\n" + "".join(f"{n},{n * 7 + 101}\t{n % 9 + 1},{n + 500}\n" for n in range(1, 40))
    assert refusal(tab, "/table", table.encode())["needs"] == "decimal"
    preview = tab.post("/table?decimal=,", table.encode())
    tab.post("/table/use", preview["choices"])
    assert tab.caught_up().state["data"]["inputs"][0]["high"] < 40


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/table", b""),
        ("/table", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9),
        ("/table", b"PK\x03\x04 not a workbook"),
        ("/table?header=perhaps", b"a,b\n1,2\n"),
        ("/table?header=false&header_row=1", b"a,b\n1,2\n"),
        ("/table?encoding=rot13", b"a,b\n1,2\n"),
        ("/table?colour=red", b"a,b\n1,2\n"),
        ("/table", None),
        ("/table/use", {}),
        ("/table/use", {"targets": "y"}),
        ("/table/preview", b"\xff{"),
        ("/table/preview", b'{"missing_codes": {"a": [NaN]}}'),
        ("/model", b"{}"),
        ("/model", b"\xff\xfe\x00"),
        ("/download/exe", None),
        ("/predictions", b"other,columns\n1,2\n"),
        ("/nowhere", None),
        ("/static/../pyproject.toml", None),
    ],
)
def test_a_bad_request_gets_a_message_and_the_book_stays(xor, path, body):
    book = xor.state["book"]
    assert refusal(xor, path, body)["error"]
    assert xor.caught_up().state["book"] == book


def test_an_upload_that_breaks_off_is_not_taken_for_a_shorter_table(tab, server):
    table = csv(cars())
    head = (
        f"POST /table HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {tab.token}\r\n"
        f"Content-Length: {len(table) + 1000}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        line.sendall(head.encode() + table)
        line.shutdown(socket.SHUT_WR)
        assert b" 400 " in line.recv(100)
    assert "Open a table" in refusal(tab, "/table/use", {})["error"]


@pytest.mark.parametrize(
    "choices",
    [
        {"inputs": ["weight"]},
        {"inputs": ["origin"]},
        {"inputs": ["origin", "weight"], "targets": ["mpg", "power"]},
    ],
)
def test_one_input_text_axes_and_several_targets_train_and_are_drawn(tab, choices):
    tab.use_table(csv(cars()), **choices).act("configure", settings={"max_rules": 3}).finish()
    assert tab.rules
    for output in range(len(tab.state["data"]["targets"])):
        assert_surface_is_the_printed_book(tab.act("view", output=output))


def test_downloads_are_the_book_on_show(tab):
    assert "no rules yet" in refusal(tab, "/download/json")["error"]
    tab.use_table(csv(cars())).act("configure", settings={"max_rules": 3})
    tab.edit("write", text=RULE).finish()
    book = RuleBook.of(loads(tab.download("json")))
    assert str(book) == tab.state["book"]["text"]
    assert read_about(book).scorecards[-1].held_out == tab.status["score"]
    for key, format in FORMATS.items():
        if not format.binary:
            assert tab.download(key) == book.export(key)
    assert "Gradient boosting" in tab.download("report")


def test_predictions_come_back_beside_their_rows_with_flags_and_notes(tab):
    tab.use_table(csv(cars())).edit("write", text=RULE)
    rows = cars(20_000)[["origin", "weight"]]
    rows.loc[1] = ["mars", 1e9]
    status, headers, body = tab.http("/predictions?name=new.csv", csv(rows, sep=";", decimal=","))
    assert (status, headers.get_filename()) == (200, "new-predictions.csv")
    returned = pd.read_csv(io.BytesIO(body))
    np.testing.assert_allclose(returned.predicted_mpg, printed_book(tab).predict(rows))
    assert returned.uncovered[1]
    assert body.startswith(codecs.BOM_UTF8)
    assert any("mars" in note for note in json.loads(headers["Fuzzyweb-Notes"]))


def test_a_model_is_shown_alone_until_it_meets_its_table(open_tab):
    maker, tab = open_tab().use_table(csv(cars())), open_tab()
    rules = (
        maker.act("configure", settings={"max_rules": 3}).edit("write", text=RULE).finish().rules
    )
    assert tab.post("/model", maker.download("json").encode()) == {"matched": False}
    assert (tab.caught_up().rules, tab.status["score"]) == (rules, None)
    assert not tab.status["can_train"]
    assert_surface_is_the_printed_book(tab)
    assert tab.post("/table", csv(cars().iloc[:, ::-1]))["fits_book"]
    tab.post("/table/use", {"keep_book": True})
    assert (tab.caught_up().rules, tab.status["score"]) == (rules, maker.status["score"])
    assert roles(tab.post("/table", None))["mpg"] == ("number", "target")
    assert RULE in tab.finish().rules


def test_users_names_stay_text(tab):
    name, cell = "<script>alert(1)</script>", "=1+HYPERLINK(1)"
    frame = cars().rename(columns={"origin": name}).replace("usa", cell)
    file_name = quote('<b>"a\r\nSet-Cookie: é=1;.csv', safe="")
    tab.post(f"/table?name={file_name}", csv(frame))
    tab.post("/table/use", {})
    tab.edit("write", text=f'IF "{name}" IS "{cell}" THEN mpg IS 20')
    _, headers, report = tab.http("/download/report")
    assert headers["Content-Disposition"] == "attachment; filename=baset-cookie_e1-rules.html"
    assert headers["Content-Type"] == "application/octet-stream"
    assert b"&lt;script&gt;alert" in report
    assert b"<script>alert" not in report
    assert b'<b>"a' not in report
    returned = pd.read_csv(io.BytesIO(tab.http("/predictions", csv(frame))[2]))
    assert set(returned[name]) == {f"'{cell}", "japan", "europe"}
