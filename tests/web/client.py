"""A real server on a loopback port, and a client that speaks to it as the page does."""

import json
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

ROOT = Path(__file__).parents[2]
PATIENCE = 60


class Server:
    """`prelude` is Python that runs first, such as a fault to inject."""

    def __init__(self, file=None, port=0, allowed_hosts=(), prelude=""):
        call = f"serve({file and str(file)!r}, '127.0.0.1', {port}, False, {list(allowed_hosts)})"
        code = f"{prelude}\nfrom fuzzyweb.web.server import serve\n{call}"
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-c", code],
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self.greeting = self.process.stdout.readline()
        assert "http://127.0.0.1:" in self.greeting, self.log
        self.address = self.greeting.split("http://")[1].split("/")[0]

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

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
        self.process.communicate()
        self._log.close()


class Client:
    """`state` is every frame so far, merged. `losses` is the history, as the page would hold it."""

    def __init__(self, server, **socket_options):
        self.server, self.token = server, None
        self.state, self.losses, self.frame_times, self.events = {}, np.empty((0, 3)), [], []
        self.acknowledges = True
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

    def open(self, dataset=None, token=None, **settings):
        reply = self.do("open", dataset=dataset, token=token, settings=settings)
        self.token, self.resumed = reply["token"], reply["resumed"]
        self.until(lambda: self.state)
        return self

    def ask(self, event, *arguments):
        id = next(self._ids)
        self.socket.send(f"42{id}{json.dumps([event, *arguments])}")
        self.until(lambda: id in self._replies)
        return self._replies.pop(id)

    def do(self, event, **fields):
        reply = self.ask(event, fields)
        assert "error" not in reply, reply
        return reply

    def changes(self, section, event, **fields):
        """Make a request, and wait for the section that it changes."""
        before = self.state[section]
        self.do(event, **fields)
        self.until(lambda: self.state[section] != before)
        return self.state[section]

    def finish(self):
        self.do("train")
        self.until(lambda: self.status["state"] == "Training" or self.status["step"] > 0)
        self.until(lambda: self.status["state"] == "Finished")
        return self

    @property
    def status(self):
        return self.state["status"]

    @property
    def rules(self):
        return [rule["text"] for rule in self.state["book"]["rules"]]

    def http(self, path, body=None):
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        return self.server.http(path, body, {"Authorization": f"Bearer {self.token}"})

    def post(self, path, body):
        status, _, reply = self.http(path, body)
        assert status == 200, reply
        return json.loads(reply)

    def use_table(self, data, **choices):
        before = self.state["data"]
        self.post("/table?name=table.csv", data)
        self.post("/table/use", choices)
        self.until(lambda: self.state["data"] is not before)
        return self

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
        elif received.data[0] == "frame":
            self._merge(received.data[1])
            if self.acknowledges:
                self.socket.send(f"43{received.id}[]")
        else:
            self.events.append(received.data[0])

    def _merge(self, frame):
        self.frame_times.append(time.monotonic())
        self.state.update(frame)
        if history := frame.get("history"):
            points = np.frombuffer(history["points"], "<f4").reshape(-1, 3)
            self.losses = np.vstack([self.losses[: history["start"]], points])

    def close(self):
        with suppress(OSError, websocket.WebSocketException):
            self.socket.close(timeout=1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
