"""Stock Firefox, worked through WebDriver BiDi. Playwright drives only its own builds of it."""

import json
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count

import websocket

from tests.browser.driver import LAPTOP, PATIENCE

_LISTENING = "WebDriver BiDi listening on "


@contextmanager
def firefox(folder):
    """Its profile and its downloads go in `folder`."""
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    assert executable, "firefox-esr is not on the PATH."
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "network.dns.disabled": True,  # no updates and no telemetry: only the page's own address
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = [executable, "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if _LISTENING in line)
            url = f"{line.partition(_LISTENING)[2].strip()}/session"
            options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            with closing(websocket.create_connection(url, 3 * PATIENCE, **options)) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()


class FirefoxTab:
    """`faults` collects script errors."""

    def __init__(self, socket):
        self._socket, self._ids, self.faults = socket, count(1), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._do("browsingContext.setViewport", viewport=LAPTOP)

    def visit(self, url):
        self._do("browsingContext.navigate", url=url, wait="complete")

    def value(self, expression):
        """Of a JavaScript expression, in which $ finds an element and $$ finds all."""
        helpers = (
            "$ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)]"
        )
        code = f"(async ({helpers}) => JSON.stringify(({expression}) ?? null))()"
        return json.loads(self._evaluate(code)["value"])

    def until(self, condition):
        """A function, or a JavaScript expression."""
        deadline = time.monotonic() + PATIENCE
        while not (condition() if callable(condition) else self.value(condition)):
            assert time.monotonic() < deadline, f"Gave up waiting for {condition}. {self.faults}"
            time.sleep(0.05)

    def shows(self, selector, text):
        self.until(f"$({selector!r})?.textContent.includes({text!r})")

    def click(self, selector, text=""):
        """With the mouse, in the middle of the first such element that has the text."""
        found = (
            f"$$({selector!r}).find((e) => e.textContent.includes({text!r}) && e.checkVisibility())"
        )
        self.until(f"Boolean({found})")
        self.value(f"{found}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{found}.getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        actions = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        self._do(
            "input.performActions", actions=[{"type": "pointer", "id": "m", "actions": actions}]
        )

    def pick_file(self, selector, path):
        element = {"sharedId": self._evaluate(f"document.querySelector({selector!r})")["sharedId"]}
        self._do("input.setFiles", element=element, files=[str(path)])

    def _evaluate(self, code):
        target = {"context": self._context}
        reply = self._send("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]

    def _do(self, method, **params):
        return self._send(method, context=self._context, **params)

    def _send(self, method, **params):
        id = next(self._ids)
        self._socket.send(json.dumps({"id": id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != id:
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
