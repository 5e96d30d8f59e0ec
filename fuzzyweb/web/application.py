"""Flask, Socket.IO and the guard, put together."""

import mimetypes
from collections.abc import Iterable
from pathlib import Path

from flask import Flask
from flask_socketio import SocketIO

from fuzzyweb import assets
from fuzzyweb.web.catalogue import Catalogue
from fuzzyweb.web.events import Events
from fuzzyweb.web.guard import Guard
from fuzzyweb.web.limits import Limits
from fuzzyweb.web.routes import Routes
from fuzzyweb.web.tabs import Tabs
from fuzzyweb.web.uploads import file_dataset

PING_SECONDS = 10
PING_TIMEOUT_SECONDS = 30


def create_app(
    file: Path | None = None, allowed_hosts: Iterable[str] = (), limits: Limits | None = None
) -> Flask:
    # Some Windows registries call scripts plain text, and browsers then refuse modules.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__, static_folder=assets.folder("static"), static_url_path="/static")
    app.debug = False  # whatever FLASK_DEBUG says
    socketio = SocketIO(
        app,
        async_mode="eventlet",
        async_handlers=False,  # a connection's requests run in the order sent
        transports=["websocket"],  # polling would put a session id in URLs
        ping_interval=PING_SECONDS,
        ping_timeout=PING_TIMEOUT_SECONDS,
        manage_session=False,
        cors_trust_forwarded_headers=True,  # behind an HTTPS proxy; the guard has checked first
    )
    tabs = Tabs(limits or Limits())
    datasets = Catalogue(file_dataset(file, tabs.limits.table) if file else None)
    Events(socketio, tabs, datasets)
    Routes(app, tabs, datasets)
    app.extensions["tabs"] = tabs
    app.wsgi_app = Guard(app.wsgi_app, allowed_hosts)  # type: ignore[method-assign]
    return app
