"""Starting and stopping: a taken port, and the select() of Windows."""

import signal
import socket
from contextlib import ExitStack

import websocket

from tests.web.client import Server

# As on Windows: select() is all there is, it takes 512 sockets, and no signal cuts it short.
WINDOWS_SELECT = """
import os, signal, warnings
os.environ["EVENTLET_HUB"] = "selects"
warnings.simplefilter("ignore")
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
from eventlet.hubs.selects import select
original = select.select
def like_windows(*arguments):
    if max(map(len, arguments[:3])) > 512:
        raise ValueError("too many file descriptors in select()")
    ready = original(*arguments)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    return ready
select.select = like_windows
"""


def test_a_taken_default_port_gives_way_to_the_same_free_one_each_time():
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        prelude = f"import fuzzyweb.web.server; fuzzyweb.web.server.DEFAULT_PORT = {taken}"
        ports = []
        for _ in range(2):
            with Server(port=None, prelude=prelude) as server:
                ports.append(server.port)
                assert server.http("/health")[0] == 200
                assert server.log == f"Port {taken} is in use, so fuzzyweb took port {ports[-1]}.\n"
    assert ports[0] == ports[1] != taken


def test_ctrl_c_stops_an_idle_server_whose_select_cannot_be_interrupted():
    with Server(prelude=WINDOWS_SELECT) as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0  # left alone, select() waits for a minute


def test_a_server_with_512_sockets_turns_pages_away_and_still_answers():
    with Server(prelude=WINDOWS_SELECT) as server, ExitStack() as pages:
        address = f"ws://{server.address}/socket.io/?EIO=4&transport=websocket"
        refusals = []
        for _ in range(520):
            try:
                pages.callback(websocket.create_connection(address, timeout=60).shutdown)
            except websocket.WebSocketBadStatusException as refusal:
                refusals.append(refusal.status_code)
        assert set(refusals) == {503}
        assert server.http("/health")[0] == 200
        assert server.log == ""


def test_a_page_that_leaves_while_it_connects_is_not_logged():
    with Server() as server:
        host, port = server.address.split(":")
        handshake = (
            f"GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\nHost: {server.address}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
        )
        server.process.send_signal(signal.SIGSTOP)
        with socket.create_connection((host, port)) as line:
            line.sendall(handshake.encode())
            line.shutdown(socket.SHUT_WR)
            server.process.send_signal(signal.SIGCONT)
            assert b" 101 " in line.makefile("rb").read()
        assert server.http("/health")[0] == 200
        assert server.log == ""
