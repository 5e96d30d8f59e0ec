from contextlib import ExitStack

import pytest

from tests.web.client import CAP_MEMORY, Client, Server


@pytest.fixture(scope="session")
def running_server():
    with Server(allowed_hosts=["class.example"], prelude=CAP_MEMORY) as server:
        yield server


@pytest.fixture
def server(running_server):
    """Shared, with a cap on its memory. No test may leave a word in its log."""
    before = len(running_server.log)
    yield running_server
    assert running_server.log[before:] == ""


@pytest.fixture
def connect(server):
    with ExitStack() as clients:
        yield lambda **options: clients.enter_context(Client(server, **options))


@pytest.fixture
def open_tab(connect):
    def open_tab(dataset="xor", **settings):
        return connect().open(dataset, **{"steps_per_frame": 100, **settings})

    return open_tab


@pytest.fixture
def tab(open_tab):
    return open_tab()


@pytest.fixture(scope="session")
def xor_model(running_server):
    with Client(running_server).open("xor", steps_per_frame=100) as tab:
        return tab.finish().download("json").encode()


@pytest.fixture
def xor(tab, xor_model):
    """A tab with XOR's finished book."""
    tab.post("/model", xor_model)
    return tab.caught_up()
