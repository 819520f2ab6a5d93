"""Which of a notebook's images go with each written answer, and how many of them are kept."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ..errors import Unreadable
from ..intake.displays import Display, Displays
from ..intake.raster import raster
from ..limits import MB
from ..work import Cell, Image, Origin, Work
from .written import marked_question

MAX_IMAGES = 12  # with one answer
MAX_ANSWER_MB = 10  # of those together; a page holds them all
MAX_EXAMINED = 50  # for one answer, those that are left out included

_LABEL = re.compile(r"[*_]{0,3}Question `?([a-z][a-z0-9_\\]*)`?, [\d.]+ points?[*_]{0,3}")


class _Found(NamedTuple):
    origin: Origin
    cell: int
    display: Display


def find_images(
    cells: Sequence[Cell], data: bytes, ids: Sequence[str], template: Sequence[Cell]
) -> dict[str, tuple[Image, ...]]:
    """By question. `data` is the file that `cells` were read from."""
    if not ids:
        return {}
    displays, headings = Displays(data), _headings(template, ids)
    handed_out = {cell.source.strip() for cell in template}
    prompts = {line for cell in template if "data:" in cell.source for line in _lines(cell)}
    found: defaultdict[str, list[Iterator[_Found]]] = defaultdict(list)
    owner = ""
    for number, cell in enumerate(cells, 1):
        if cell.kind == "code":
            owner = marked_question(cell.source) or owner
            if owner in ids:
                origin = Origin.HANDOUT if cell.source.strip() in handed_out else Origin.OUTPUT
                found[owner].append(_at(origin, number, displays.outputs(number)))
            continue
        pasted: defaultdict[str, list[str]] = defaultdict(list)
        for line in _lines(cell):
            owner = marked_question(line) or _labelled(line) or headings.get(line, owner)
            if owner in ids and line not in prompts:
                pasted[owner].append(line)
        for key, lines in pasted.items():
            found[key].append(_at(Origin.PASTED, number, displays.pasted(number, "\n".join(lines))))
    images = {key: _kept(places) for key, places in found.items()}
    return {key: kept for key, kept in images.items() if kept}


def images_in(
    cells: Sequence[Cell], data: bytes, numbers: Mapping[str, Sequence[int]]
) -> dict[str, tuple[Image, ...]]:
    """By question, where the `numbers` of each one's cells are known."""
    displays = Displays(data)

    def found_in(number: int) -> Iterator[_Found]:
        if cells[number - 1].kind == "code":
            return _at(Origin.OUTPUT, number, displays.outputs(number))
        return _at(Origin.PASTED, number, displays.pasted(number, cells[number - 1].source))

    images = {key: _kept(map(found_in, own)) for key, own in numbers.items()}
    return {key: kept for key, kept in images.items() if kept}


def images_of(work: Work | None, question_id: str, text: str | None) -> tuple[Image, ...]:
    """Work that was stored without its images still has those that its text spells out."""
    if work and question_id in work.images:
        return work.images[question_id]
    return _kept([_at(Origin.PASTED, 0, Displays().pasted(0, text or ""))])


def _lines(cell: Cell) -> Iterator[str]:
    return filter(None, map(str.strip, cell.source.split("\n")))


def _labelled(line: str) -> str:
    label = _LABEL.fullmatch(line)
    return label[1].replace("\\", "") if label else ""


def _headings(template: Sequence[Cell], ids: Sequence[str]) -> dict[str, str]:
    """The question that each heading of the blank notebook opens; "" if it only ends one."""
    headings: dict[str, str] = {}
    unanswered = False  # a heading between a written question and its answer is part of it
    for cell in template:
        lines = list(_lines(cell))
        if cell.kind == "code" or not lines:
            continue
        question = next(filter(None, map(_labelled, lines)), "")
        if question or (lines[0].startswith("#") and not unanswered):
            headings[lines[0]] = "" if lines[0] in headings else question
            unanswered = question in ids
        if marked_question(cell.source):
            unanswered = False
    return headings


def _at(origin: Origin, cell: int, displays: Iterable[Display]) -> Iterator[_Found]:
    return (_Found(origin, cell, display) for display in displays)


def _kept(places: Iterable[Iterator[_Found]]) -> tuple[Image, ...]:
    """Pasted images come first, so that a loop of plots cannot crowd them out."""
    found = [each for place in places for each in islice(place, MAX_EXAMINED + 1)]
    found.sort(key=lambda each: list(Origin).index(each.origin))
    images: list[Image] = []
    shown, room = 0, MAX_ANSWER_MB * MB
    for position, each in enumerate(found):
        if shown == MAX_IMAGES or position == MAX_EXAMINED:
            reason = "the answer has too many, so any after it are left out too"
            return (*images, Image(each.origin, each.cell, left_out=reason))
        try:
            media_type, data = _checked(each.display, room)
        except Unreadable as cause:
            images.append(Image(each.origin, each.cell, left_out=str(cause)))
            continue
        images.append(Image(each.origin, each.cell, media_type, b64encode(data).decode()))
        shown, room = shown + 1, room - len(data)
    return tuple(images)


def _checked(display: Display, room: int) -> tuple[str, bytes]:
    if display.refusal:
        raise Unreadable(display.refusal)
    media_type, data = raster(display.encoded)
    if len(data) > room:
        raise Unreadable(f"the answer's images would come to over {MAX_ANSWER_MB} MB")
    return media_type, data
