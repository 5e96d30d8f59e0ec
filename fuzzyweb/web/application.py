"""Flask, Socket.IO and the guard, put together."""

import mimetypes
from collections.abc import Iterable
from pathlib import Path

from flask import Flask
from flask_socketio import SocketIO

from fuzzyweb import assets
from fuzzyweb.web.events import Events
from fuzzyweb.web.guard import Guard
from fuzzyweb.web.limits import Limits
from fuzzyweb.web.routes import Routes
from fuzzyweb.web.sources.catalogue import Catalogue
from fuzzyweb.web.sources.table_datasets import file_dataset
from fuzzyweb.web.state.tabs import Tabs
from fuzzyweb.web.table_routes import TableRoutes
from fuzzyweb.web.wire import Packet

PING_SECONDS = 10
PING_TIMEOUT_SECONDS = 30


def create_app(file: Path | None, allowed_hosts: Iterable[str], limits: Limits) -> Flask:
    # Some Windows registries call scripts plain text, and browsers then refuse modules.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(
        __name__,
        static_folder=assets.folder("static"),
        static_url_path="/static",
        template_folder=assets.folder("templates"),
    )
    app.debug = False  # whatever FLASK_DEBUG says
    app.json.sort_keys = False  # type: ignore[attr-defined]
    socketio = SocketIO(
        app,
        async_mode="eventlet",
        async_handlers=True,  # `Events` keeps a connection's requests in the order sent
        transports=["websocket"],  # polling would put a session id in URLs
        ping_interval=PING_SECONDS,
        ping_timeout=PING_TIMEOUT_SECONDS,
        serializer=Packet,
        cors_trust_forwarded_headers=True,  # behind an HTTPS proxy; the guard has checked first
    )
    tabs = Tabs(limits)
    datasets = Catalogue(file_dataset(file, limits.table) if file else None)
    Events(socketio.server, tabs, datasets)
    Routes(app, tabs, datasets)
    TableRoutes(app, tabs)
    app.wsgi_app = Guard(app.wsgi_app, allowed_hosts, limits.sockets)  # type: ignore[method-assign]
    return app
