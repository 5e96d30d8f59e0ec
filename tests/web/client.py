"""A real server on a loopback port, and a client that speaks to it as the page does."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

import numpy as np
import websocket
from socketio import packet

from tests.web.forks import Fork

ROOT = Path(__file__).parents[2]
PATIENCE = 180
MB = 2**20

CAP_MEMORY = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({3072 * MB},) * 2)"
COUNT_GREENLETS = """
import gc, greenlet, signal
def count(*_):
    gc.unfreeze()
    print(sum(isinstance(o, greenlet.greenlet) and bool(o) for o in gc.get_objects()), flush=True)
signal.signal(signal.SIGUSR1, count)
"""
_IMPORTS = "from fuzzyweb.web.limits import Limits\nfrom fuzzyweb.web.server import serve"


def eventually(condition):
    """For what no frame announces."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Server:
    """`prelude` is Python that runs first, such as a fault to inject. `limits` are `Limits`'.

    A `forked` server starts at once, but shares memory, so its own cannot be measured.
    """

    def __init__(self, file=None, port=0, allowed_hosts=(), prelude="", forked=True, **limits):
        arguments = repr((file and str(file), "127.0.0.1", port, False, allowed_hosts))
        code = f"{prelude}\n{_IMPORTS}\nserve(*{arguments}, Limits(**{limits}))"
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        if forked:
            self.process = Fork(code, self._log)
        else:
            options = {"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": self._log, "text": True}
            self.process = subprocess.Popen([sys.executable, "-c", code], **options)
        self.greeting = self.process.stdout.readline()
        assert "http://127.0.0.1:" in self.greeting, self.log
        self.address = self.greeting.split("http://")[1].split("/")[0]
        self.port = int(self.address.split(":")[1])

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def count_greenlets(self):
        """Needs the prelude `COUNT_GREENLETS`."""
        self.process.send_signal(signal.SIGUSR1)
        return int(self.process.stdout.readline())

    def http(self, path, body=None, headers=None):
        """The status, headers and body of the reply."""
        with closing(HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.headers, reply.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self._log.close()


class Client:
    """`state` is every frame so far, merged. `losses` is the history, as the page would hold it."""

    def __init__(self, server, **socket_options):
        self.server, self.token = server, None
        self.state, self.losses, self.frame_times = {}, np.empty((0, 3)), []
        self.acknowledges, self._unacknowledged = True, []
        self._ids, self._replies = count(1), {}
        self.socket = websocket.create_connection(
            f"ws://{server.address}/socket.io/?EIO=4&transport=websocket",
            timeout=PATIENCE,
            http_no_proxy=["127.0.0.1"],
            skip_utf8_validation=True,
            **socket_options,
        )
        self.socket.recv()
        self.socket.send("40")
        self.socket.recv()

    def open(self, dataset=None, token=None, page=None, **settings):
        reply = self.do("open", dataset=dataset, token=token, page=page, settings=settings)
        self.token, self.resumed = reply["token"], reply["resumed"]
        self.until(lambda: self.state)
        return self

    def ask(self, event, *arguments):
        return self.ask_in_text(json.dumps([event, *arguments]))

    def ask_in_text(self, text):
        id = next(self._ids)
        self.socket.send(f"42{id}{text}")
        self.until(lambda: id in self._replies)
        return self._replies.pop(id)

    def do(self, event, **fields):
        reply = self.ask(event, fields)
        assert "error" not in reply, reply
        return reply

    def act(self, event, **fields):
        """Make a request, and wait until `state` shows what it did."""
        self.do(event, **fields)
        return self.caught_up()

    def edit(self, op, **fields):
        return self.act("edit", op=op, **fields)

    def caught_up(self):
        """The frame that answers this empty request also shows all that came before."""
        revision = self.do("configure")["revision"]
        self.until(lambda: self.state["revision"] >= revision)
        return self

    def finish(self):
        start = self.status["step"]
        self.do("train")
        self.until(lambda: self.status["state"] == "Finished" and self.status["step"] > start)
        return self

    def advance_to(self, step):
        """Leave the run paused at exactly this step."""
        for _ in range(step - self.status["step"]):
            self.do("step")
        return self.caught_up()

    def awaited(self, section):
        self.until(lambda: self.state[section])
        return self.state[section]

    @property
    def status(self):
        return self.state["status"]

    @property
    def rules(self):
        return [rule["text"] for rule in self.state["book"]["rules"]]

    @property
    def numbered(self):
        return {rule["number"]: rule["text"] for rule in self.state["book"]["rules"]}

    def http(self, path, body=None):
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        return self.server.http(path, body, {"Authorization": f"Bearer {self.token}"})

    def post(self, path, body):
        status, _, reply = self.http(path, body)
        assert status == 200, reply
        return json.loads(reply)

    def download(self, key):
        status, _, content = self.http(f"/download/{key}")
        assert status == 200, content
        return content if key == "xlsx" else content.decode()

    def use_table(self, data, **choices):
        self.post("/table?name=table.csv", data)
        self.post("/table/use", choices)
        return self.caught_up()

    def until(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting, at {self.state.get('status')}"
            self.receive()

    def receive(self):
        message = self.socket.recv()
        if message == "2":
            return self.socket.send("3")
        assert message, "The server closed the connection."
        received = packet.Packet(encoded_packet=message[1:])
        for _ in range(received.attachment_count):
            received.add_attachment(self.socket.recv())
        if received.packet_type == packet.ACK:
            self._replies[received.id] = received.data[0]
        else:
            self._merge(received.data[1])
            self._unacknowledged.append(received.id)
            if self.acknowledges:
                self.acknowledge()

    def acknowledge(self):
        while self._unacknowledged:
            self.socket.send(f"43{self._unacknowledged.pop()}[]")

    def _merge(self, frame):
        self.frame_times.append(time.monotonic())
        self.state.update(frame)
        if history := frame.get("history"):
            points = np.array(history["points"], float).reshape(-1, 3)
            self.losses = np.vstack([self.losses[: history["start"]], points])

    def close(self):
        with suppress(OSError, websocket.WebSocketException):
            self.socket.close(timeout=1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
