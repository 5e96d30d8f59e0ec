"""Chromium, and one tab of the page as a user works it."""

import json
import re
import shutil
import time
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from fuzzyweb.settings import SETTINGS
from tests.browser.calculator import ScreenBook
from tests.web.client import Client

PATIENCE = 60
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAPTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
FOLDED = [setting.label for name, setting in SETTINGS.items() if name != "max_rules"]

# Chromium logs every refused request and lost socket. The page shows those to the user.
_NETWORK_NOISE = re.compile("Failed to load resource|WebSocket")

# The place on the colour bar, from 0 to 1, of the colour at a point of a canvas.
_LEVEL_AT = """async (canvas, [x, y]) => {
  const { VALUE_CHANNELS } = await import("/static/drawing/colours.js");
  const pixel = canvas.getContext("2d").getImageData(x, y, 1, 1).data;
  const gaps = VALUE_CHANNELS.map((colour) => Math.hypot(...colour.map((c, i) => c - pixel[i])));
  return Math.min(...gaps) < 12 ? gaps.indexOf(Math.min(...gaps)) / 255 : null;
}"""

_DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  for (const type of ["dragover", "drop"]) {
    document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true }));
  }
}"""


@contextmanager
def chromium(*flags):
    # The headless shell opens a page several times faster, as it builds no browser around it.
    executable = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert executable, "Neither chromium-headless-shell nor chromium is on the PATH."
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*FLAGS, *flags])


def number(text):
    """A number as the page writes it."""
    plain = text.strip().replace("−", "-").replace(",", "")
    return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)


class Tab:
    """`faults` collects script errors, breaches of the content policy and other hosts contacted."""

    def __init__(self, context, server):
        self.page, self.server, self.faults = context.new_page(), server, []
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", self._note_error)
        self.page.on("request", self._note_host)
        self.page.on("websocket", self._note_host)
        self.status, self.score, self.notice = map(self, ("#status", "#score", "#notice"))
        self.rules = self("#rules > li")
        self.dialog = self("#table-dialog")

    def __call__(self, selector):
        return self.page.locator(selector)

    def visit(self, **link):
        self.page.goto(f"http://{self.server.address}/?{urlencode(link)}")
        return self.online()

    def begin_with(self, *lines, table=None, name="table.csv"):
        """Opens the page on XOR or a table, with these rules, in half the time of the dialogs."""
        with Client(self.server).open("xor", steps_per_frame=100) as client:
            if table:
                client.post(f"/table?name={name}", table.encode())
                client.post("/table/use", {})
            if lines:
                client.do("edit", op="write", text="\n".join(lines))
        kept = json.dumps({"token": client.token})
        self.page.add_init_script(f"sessionStorage.fuzzyweb ??= {kept!r}")
        expect(self.visit()("#edit-effect")).to_be_visible(visible=bool(lines))
        return self

    def online(self):
        expect(self.field("Dataset")).to_be_enabled()
        expect(self.status).not_to_be_empty()
        return self

    def until(self, condition):
        """For what `expect` cannot wait on, such as a canvas."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "Gave up waiting."
            self.page.wait_for_timeout(20)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def unfold(self):
        """By script, as a field may be looked up while a dialog or a menu covers the bar."""
        self("#unfold").evaluate("button => button.ariaExpanded === 'true' || button.click()")
        return self

    def field(self, label):
        if label in FOLDED:
            self.unfold()
        return self.page.get_by_label(label, exact=True)

    def press(self, name):
        self.button(name).click()

    def type(self, label, value):
        self.field(label).fill(str(value))
        self.field(label).press("Enter")

    def number(self, selector):
        return number(self(selector).inner_text())

    def train(self):
        step = self("#step").inner_text()
        self.press("Train")
        expect(self("#step")).not_to_have_text(step)
        return self.finished()

    def finished(self):
        expect(self.status).to_have_text("Finished")
        return self

    def pause_at(self, step):
        """From step 0. A click on Pause could come too late on a busy machine."""
        self.button("Step").evaluate("(button, n) => { while (n--) button.click(); }", step)
        expect(self("#step")).to_have_text(str(step))
        expect(self.status).to_have_text("Paused")
        return self

    def replay(self, across):
        self.page.mouse.click(*self.place("#loss", across, 0.5))
        expect(self("#end-replay")).to_be_visible()
        return self

    def write(self, *lines):
        self.press("Write a rule")
        self("#written").fill("\n".join(lines))
        self.press("Add to the book")
        expect(self("#writer")).to_be_hidden()
        expect(self("#edit-effect")).to_be_visible()
        return self

    def rule(self, text):
        return self.rules.filter(has=self(".printed").filter(has_text=text))

    def open_rule(self, text):
        self.rule(text).locator(".rule-text").click()
        expect(self(".editor")).to_be_visible()

    @property
    def lines(self):
        return self("#rules .printed").all_text_contents()

    @property
    def book(self):
        return ScreenBook.read(self.page)

    def pick_file(self, button, name, content):
        data = content.encode() if isinstance(content, str) else content
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})

    def drop(self, name, text):
        self.page.evaluate(_DROP, [name, text])

    def open_table(self, content, name="table.csv", then="Open only"):
        self.pick_file("Open a table", name, content)
        self.use_table(name, then)
        return self

    def use_table(self, name, then="Open only"):
        self.press(then)
        expect(self.dialog).to_be_hidden()
        expect(self("#watch")).to_contain_text(name)

    def download(self, label):
        """The file's name and text."""
        self.press("Save")
        return self.downloaded(lambda: self.press(label))

    def downloaded(self, action):
        with self.page.expect_download() as download:
            action()
        return download.value.suggested_filename, download.value.path().read_text("utf-8-sig")

    def place(self, selector, across, up):
        """A point of an element in the window, by shares of its width and height."""
        self(selector).scroll_into_view_if_needed()
        box = self(selector).bounding_box()
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def drag(self, start, *ends):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for end in ends:
            self.page.mouse.move(*end, steps=6)
        self.page.mouse.up()

    def ask_at(self, across, up):
        """Click the surface. Gives the point that the page says it explains, and the prediction."""
        before = self(".headline").all_inner_texts()
        self.page.mouse.click(*self.place("#surface", across, up))
        self.until(lambda: self(".headline").all_inner_texts() != before)
        fields = self(".value-fields [aria-label]").evaluate_all(
            "fields => fields.map((f) => [f.ariaLabel.slice('Value of '.length), f.value, f.role])"
        )
        point = {name: float(text) if role else text for name, text, role in fields}
        return point, self(".prediction").inner_text()

    def level_at(self, across, up):
        """The surface's colour as a share of the colour bar, or None if it is not on the bar."""
        canvas = self("#surface canvas").first
        box = canvas.bounding_box()
        return canvas.evaluate(_LEVEL_AT, [across * box["width"], (1 - up) * box["height"]])

    def pictures(self, *selectors):
        return [self(s).first.evaluate("canvas => canvas.toDataURL()") for s in selectors]

    def _note_error(self, message):
        if message.type == "error" and not _NETWORK_NOISE.match(message.text):
            self.faults.append(message.text)

    def _note_host(self, request):
        url = urlsplit(request.url.removeprefix("blob:"))
        if url.scheme != "data" and url.netloc != self.server.address:
            self.faults.append(f"Contacted {request.url}")
