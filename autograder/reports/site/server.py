"""The site's address, each marker's link, and the WSGI server. They outlast a restart."""

import logging
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

import waitress
from flask import Flask

from ...errors import UserError
from ...gradebook.store import Gradebook
from .app import MAX_REQUEST_BYTES

_LOOPBACK = "127.0.0.1"
_THREADS = 8


def links(book: Gradebook, markers: Sequence[str], *, renew: bool) -> dict[str, str]:
    """The name that goes with each secret. Only these markers are let in."""
    names = list(dict.fromkeys(name.strip() for name in markers))
    if not all(name and name.isprintable() for name in names):
        raise UserError("Give each --marker a name.")
    with book.transaction():
        tokens = {} if renew else book.setting("links", dict[str, str]) or {}
        for name in names:
            tokens.setdefault(name, secrets.token_urlsafe(24))
        book.keep("links", tokens)
    return {tokens[name]: name for name in names}


def public_origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "https" and parts.hostname and parts.path in ("", "/"):
            port = "" if parts.port in (None, 443) else f":{parts.port}"
            return f"https://{parts.hostname}{port}"
    raise UserError(
        "--url must be like https://marking.example.edu, with no path. "
        "Without https, the links and the grades would cross the network in the clear."
    )


def listen(book: Gradebook, port: int | None) -> socket.socket:
    last = book.setting("port", int)
    if port is None and last:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, last))
    try:
        listener = socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        raise UserError(f"Port {port} cannot be used: {error.strerror}.") from None
    book.keep("port", listener.getsockname()[1])
    return listener


def serve(app: Flask, listener: socket.socket) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    server = waitress.create_server(
        app, sockets=[listener], threads=_THREADS, max_request_body_size=MAX_REQUEST_BYTES
    )
    server.run()
