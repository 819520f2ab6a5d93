"""What a notebook's cells display besides text: pasted images and saved outputs."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from .notebook import json_cells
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

_Bundle = dict[str, Any]  # one thing in several forms, by media type


class Display(NamedTuple):
    encoded: str = ""  # base64 that claims to be an image
    refusal: str = ""  # or else why there is none


class _Output(Struct):
    output_type: str
    data: _Bundle = {}


class _Cell(Struct):
    outputs: list[_Output] | None = None
    attachments: dict[str, _Bundle] | None = None


class Displays:
    """Of a file that `read_cells` has accepted. A script has only `data:` URIs."""

    def __init__(self, data: bytes = b"") -> None:
        self._data = data
        self._checked: dict[int, _Cell | None] = {}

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
        attachments = cell.attachments if cell and cell.attachments else {}
        # The reference may run on into a title, or the rest of an HTML tag.
        for name in (reference.strip(), re.split(r"['\s]", reference)[0]):
            if bundle := attachments.get(name) or attachments.get(unquote(name)):
                return _display(bundle) or Display(refusal="it is not an image")
        return Display(refusal="it was not saved with the work")

    def _cell(self, number: int) -> _Cell | None:
        """None if it is malformed, which must not cost the rest of the notebook its grade."""
        if not 1 <= number <= len(self._cells):
            return _Cell()
        if number not in self._checked:
            try:
                self._checked[number] = msgspec.convert(self._cells[number - 1], _Cell)
            except ValueError:
                self._checked[number] = None
        return self._checked[number]

    @cached_property
    def _cells(self) -> list[Any]:
        return json_cells(self._data)


def _display(bundle: _Bundle) -> Display | None:
    """None for mere text."""
    for start, refusal in _FORMS.items():
        for media_type, value in bundle.items():
            if media_type.startswith(start):
                return Display(refusal=refusal) if refusal else _encoded(value)
    return None


def _encoded(value: object) -> Display:
    try:
        text = msgspec.convert(value, str | list[str])
    except ValueError:
        return Display(refusal=DAMAGED)
    return Display(text if isinstance(text, str) else "".join(text))
