"""What every route of the site needs: reading a request, and making a reply."""

from typing import TypeVar

import msgspec
from flask import Response, abort, g, request

from ...gradebook.records import Entry
from ..rendering import render

T = TypeVar("T")
NUMBER = "<int(max=1000000000):number>"


def body(kind: type[T]) -> T:
    return msgspec.json.decode(request.get_data(), type=kind)


def entry_numbered(number: int) -> Entry:
    entries: list[Entry] = g.book.entries(number)
    return entries[0] if entries else abort(404)


def page(template: str, **values: object) -> str:
    shared = {"setup": g.book.setup, "home": g.home, "who": g.who, "section": ""}
    return render(template, **(shared | values))


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
