"""What the HTTP routes share: whose request it is, and bodies going up and down."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from flask import Response, request
from werkzeug.exceptions import LengthRequired, RequestEntityTooLarge, Unauthorized

from fuzzyweb.web import green, messages
from fuzzyweb.web.limits import MB
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.tabs import Tabs

CHOICES_BYTES = MB

Result = TypeVar("Result")

_readers = green.Semaphore(2)


def requesting_tab(tabs: Tabs) -> Tab:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme != "Bearer" or not (tab := tabs.find(token)):
        raise Unauthorized("The server does not know this tab. Reload the page.")
    return tab


def read_file(job: Callable[[], Result]) -> Result:
    """Few files are read at once, since reading takes several times a file's memory."""
    with _readers:
        return green.offload(job)


def require_length(most: int, what: str) -> int:
    """Checked before any of the body is read."""
    if "chunked" in request.headers.get("Transfer-Encoding", "").lower():
        raise LengthRequired("An upload must state its length.")
    if (length := request.content_length or 0) > most:
        raise RequestEntityTooLarge(f"{what} is limited to {most / MB:,.0f} MB.")
    return length


def json_body(kind: type[messages.Request]) -> messages.Request:
    require_length(CHOICES_BYTES, "This request")
    return messages.from_json(request.get_data() or b"{}", kind)


def attachment(name: str, content: bytes | str | Iterable[str]) -> Response:
    """Never typed as HTML or script, so that nothing in it can run on this origin."""
    response = Response(content, mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
