import subprocess
from functools import partial
from pathlib import Path

import pytest

from fuzzyweb.assets import build_libraries
from tests.browser.driver import LAPTOP, Tab, chromium
from tests.browser.samples import FAN_RULES, TRUTH_TABLE, csv, fans
from tests.web.client import ROOT, Server

# A test's tab is gone before a process of its own, or optimising its scripts, could pay.
THRIFTY = (
    "--process-per-site",
    "--renderer-process-limit=1",
    "--disable-site-isolation-trials",
    "--js-flags=--no-maglev --no-turbofan",
)

SEND_BUNDLE = """
from flask import Flask, send_file
def send(app, filename, send=Flask.send_static_file):
    return send_file({bundle!r}) if filename == "main.js" else send(app, filename)
Flask.send_static_file, Flask.get_send_file_max_age = send, lambda *_: 3600
"""


@pytest.fixture(scope="session")
def browser():
    build_libraries()
    with chromium(*THRIFTY) as launched:
        yield launched


@pytest.fixture(scope="session")
def new_server(browser, tmp_path_factory):
    """A hundred modules take a second to fetch, so these servers send them as one.

    A plain `Server` sends them as a user gets them.
    """
    bundle = tmp_path_factory.mktemp("page") / "main.js"
    options = ["--bundle", "--format=esm", "--log-level=error", f"--outfile={bundle}"]
    subprocess.run(["node_modules/.bin/esbuild", "static/main.js", *options], cwd=ROOT, check=True)
    return partial(Server, prelude=SEND_BUNDLE.format(bundle=str(bundle)))


@pytest.fixture(scope="session")
def page_server(new_server):
    with new_server(absent_tabs=10) as server:
        yield server


@pytest.fixture(scope="session")
def window(browser, page_server):
    """Tabs share a window where they can. Its first tab keeps their process and its caches."""
    context = browser.new_context(viewport=LAPTOP)
    context.new_page().goto(f"http://{page_server.address}/health")
    return context


@pytest.fixture
def new_tab(browser, window, page_server):
    """Makes tabs, which start with nothing stored. A fault in any fails the test.

    One with a `device`'s options gets a window of its own, and the page's transitions.
    """
    tabs = []

    def forget(server):
        session = window.new_cdp_session(window.pages[0])
        kinds = {"origin": f"http://{server.address}", "storageTypes": "indexeddb,local_storage"}
        session.send("Storage.clearDataForOrigin", kinds)
        session.detach()

    def make(server=page_server, viewport=LAPTOP, color_scheme="light", **device):
        if all(tab.server.address != server.address for tab in tabs):
            forget(server)
        if device:
            looks = {"viewport": viewport, "color_scheme": color_scheme}
            tab = Tab(browser.new_context(**looks, **device), server)
        else:
            tab = Tab(window, server)
            tab.page.set_viewport_size(viewport)
            tab.page.emulate_media(color_scheme=color_scheme, reduced_motion="reduce")
        tabs.append(tab)
        return tab

    yield make
    for context in browser.contexts:
        for opened in context.pages[1:] if context is window else [context]:
            opened.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(new_tab):
    """XOR, ready to train at full speed."""
    return new_tab().visit(steps_per_frame=100)


@pytest.fixture
def watched(new_tab):
    """A tab that keeps note of all the text on its canvases."""
    tab = new_tab(viewport={"width": 1280, "height": 800})
    tab.page.add_init_script(path=Path(__file__).with_name("legibility.js"))
    return tab


@pytest.fixture
def xor(new_tab):
    """XOR with its truth table written by hand."""
    return new_tab().begin_with(*TRUTH_TABLE)


@pytest.fixture
def fan(new_tab):
    """A table with a text column, and four rules written by hand."""
    return new_tab().begin_with(*FAN_RULES, table=csv(fans()), name="fans.csv")
