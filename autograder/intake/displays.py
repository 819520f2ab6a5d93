"""What a notebook's cells display besides text: pasted images and saved outputs.

The file is parsed only when a cell is asked for, and only that cell is decoded.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import msgspec
from msgspec import Raw, Struct

from .notebook import decode
from .raster import DAMAGED

DATA_URI = re.compile(r"data:image/[\w.+-]{1,30}(?:;[\w=-]{1,30}){0,3},(?P<data>[\w+/=%]*+)")
# A name may hold spaces and brackets, as "Screenshot (2).png" does.
_NAME = r'(?:[^()<>"\n]|\([^()\n]{0,20}\)){1,255}+'
_ATTACHMENT = rf"""(?:\]\( ?<?|\]: ?<?|src=["']?)attachment:(?P<name>{_NAME})"""
_PASTED = re.compile(rf"{DATA_URI.pattern}|{_ATTACHMENT}")
# Of the forms in which one output is saved, the first that starts like one of these decides.
_FORMS = {
    "image/png": "",
    "image/jpeg": "",
    "image/gif": "",
    "image/svg": "it is SVG",
    "image/": "",
    "application/pdf": "it is a PDF",
    "application/javascript": "it is JavaScript",
    "text/javascript": "it is JavaScript",
    "application/vnd.jupyter.widget": "it is a widget",
    "application/vnd.plotly": "it is an interactive chart",
    "application/vnd.vega": "it is an interactive chart",
    "text/html": "it is HTML",
}

_Bundle = dict[str, Raw]  # one thing in several forms, by media type


class Display(NamedTuple):
    encoded: str = ""  # base64 that claims to be an image
    refusal: str = ""  # or else why there is none


class _Output(Struct):
    output_type: str
    data: _Bundle = {}


class _Cell(Struct):
    outputs: list[_Output] | None = None
    attachments: dict[str, _Bundle] | None = None


class _Notebook(Struct):
    cells: list[Raw] = []


class Displays:
    """Of a file that `read_cells` has accepted, and so bounded. A script has only `data:` URIs."""

    def __init__(self, data: bytes = b"") -> None:
        self._data = data
        self._decoded: dict[int, _Cell | None] = {}

    def outputs(self, number: int) -> Iterator[Display]:
        cell = self._cell(number)
        if cell is None:
            yield Display(refusal=DAMAGED)
            return
        for output in cell.outputs or ():
            if display := _display(output.data):
                yield display

    def pasted(self, number: int, text: str) -> Iterator[Display]:
        """An attachment that the text no longer names was deleted by its author."""
        for found in _PASTED.finditer(text):
            if found["name"]:
                yield self._attachment(number, found["name"])
            elif found[0].startswith("data:image/svg"):
                yield Display(refusal=_FORMS["image/svg"])
            elif found["data"]:
                yield Display(unquote(found["data"]))

    def _attachment(self, number: int, reference: str) -> Display:
        cell = self._cell(number)
        attachments = (cell and cell.attachments) or {}
        # The reference may run on into a title, or the rest of an HTML tag.
        for name in (reference.strip(), re.split(r"['\s]", reference)[0]):
            if bundle := attachments.get(name) or attachments.get(unquote(name)):
                return _display(bundle) or Display(refusal="it is not an image")
        return Display(refusal="it was not saved with the work")

    def _cell(self, number: int) -> _Cell | None:
        """None if it is malformed, which must not cost the rest of the notebook its grade."""
        if not 1 <= number <= len(self._cells):
            return _Cell()
        if number not in self._decoded:
            try:
                self._decoded[number] = msgspec.json.decode(self._cells[number - 1], type=_Cell)
            except (ValueError, RecursionError):
                self._decoded[number] = None
        return self._decoded[number]

    @cached_property
    def _cells(self) -> list[Raw]:
        for text in _ever_stricter(self._data):
            with suppress(ValueError, RecursionError):
                return msgspec.json.decode(text, type=_Notebook).cells
        return []


def _ever_stricter(data: bytes) -> Iterator[bytes]:
    """The file as it is; then in UTF-8; then without what Jupyter writes and JSON forbids."""
    yield data
    text = decode(data)
    yield text.encode(errors="replace")
    with suppress(ValueError, RecursionError):
        notebook = json.loads(text, strict=False, parse_constant=str, parse_float=str)
        yield json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def _display(bundle: _Bundle) -> Display | None:
    """None for mere text."""
    for start, refusal in _FORMS.items():
        for media_type, value in bundle.items():
            if media_type.startswith(start):
                return Display(refusal=refusal) if refusal else _encoded(value)
    return None


def _encoded(value: Raw) -> Display:
    try:
        text = msgspec.json.decode(value, type=str | list[str])
    except ValueError:
        return Display(refusal=DAMAGED)
    return Display(text if isinstance(text, str) else "".join(text))
