"""No one gets in: not another site, and not another tab."""

import json
import re

import pytest
from websocket import WebSocketBadStatusException

from tests.web.client import ROOT
from tests.web.samples import cars, csv

OPEN_ROUTES = ["/", "/health", "/declarations", "/static/main.js"]
TAB_ROUTES = [
    ("/table", None),
    ("/table", b"a,b\n1,2\n"),
    ("/table/preview", b"{}"),
    ("/table/use", b"{}"),
    ("/model", b"{}"),
    ("/download/json", None),
    ("/predictions", b"a,b\n1,2\n"),
]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "other.example", "X-Forwarded-Host": "localhost"},
        {"Origin": "http://other.example", "X-Forwarded-Host": "other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_everywhere(server, tab, connect, headers):
    for path, body in [*((path, None) for path in [*OPEN_ROUTES, "/nowhere"]), *TAB_ROUTES]:
        status, _, _ = server.http(path, body, {**headers, "Authorization": f"Bearer {tab.token}"})
        assert status == 403, path
    others = {name: value for name, value in headers.items() if name != "Host"}
    with pytest.raises(WebSocketBadStatusException, match="403"):
        connect(host=headers.get("Host"), suppress_origin=True, header=others)


@pytest.mark.parametrize(
    "origin", ["http://localhost:8080", "http://[::1]:5000", "http://class.example:5000"]
)
def test_loopback_and_allowed_names_work_on_any_port(server, connect, origin):
    host = origin.split("//")[1]
    assert server.http("/", None, {"Host": host, "Origin": origin})[0] == 200
    assert connect(host=host, origin=origin).open().status["state"] == "Ready"


def test_the_socket_works_behind_an_https_proxy(connect):
    proxied = {"X-Forwarded-Proto": "https"}
    tab = connect(host="class.example", origin="https://class.example", header=proxied).open()
    assert tab.status["state"] == "Ready"


def test_every_reply_has_a_strict_policy_and_no_cookie(server):
    for path in [*OPEN_ROUTES, "/nowhere"]:
        _, headers, _ = server.http(path)
        policy = dict(
            part.split(maxsplit=1) for part in headers["Content-Security-Policy"].split(";")
        )
        assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
        assert set(" ".join(policy.values()).split()) <= {"'none'", "'self'", "data:", "blob:"}
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "Set-Cookie" not in headers


def test_files_need_the_tabs_token_in_a_header(server, tab):
    for path, body in TAB_ROUTES:
        for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": "Bearer guess"}):
            status, _, reply = server.http(f"{path}?token={tab.token}", body, headers)
            assert (status, list(json.loads(reply))) == (401, ["error"])


def test_one_tab_cannot_read_or_steer_another(open_tab, connect):
    owner = open_tab().use_table(csv(cars())).edit("write", text="IF origin IS usa THEN mpg IS 9")
    other = open_tab(token="a token of my own choosing")
    assert other.token not in (owner.token, "a token of my own choosing")
    assert len(other.token) >= 40
    assert "error" in other.ask("configure", {"dataset": "table"})
    assert "error" in other.ask("reset", {"token": owner.token})
    assert "error" in connect().ask("reset")
    for path, body in (("/table", None), ("/table/preview", {}), ("/download/json", None)):
        assert other.http(path, body)[0] == 400
    other.act("step").act("reset")
    assert "mpg" not in repr(other.state)
    assert owner.caught_up().rules == ["IF origin IS usa THEN mpg IS 9"]


def test_only_one_module_imports_eventlet():
    importing = re.compile(r"(import|from) eventlet\b")
    sources = ROOT.glob("fuzzyweb/**/*.py")
    assert [f.name for f in sources if importing.search(f.read_text("utf-8"))] == ["green.py"]
