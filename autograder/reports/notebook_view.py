"""A student's cells and helper files, laid out for reading."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..source.text import defined_names
from ..work import Work
from .pasted import without_data

_MOST_CHARACTERS = 300_000  # on one page; the plain-text view has no limit
_MOST_PARTS = 1_000


class Part(Struct, frozen=True):
    label: str  # as a result's places name it
    code: bool
    source: str
    provided: bool  # the same as in the blank notebook

    @property
    def gutter(self) -> str:
        return "\n".join(map(str, range(1, self.source.count("\n") + 2)))


def parts(work: Work, template: frozenset[str] = frozenset()) -> Iterator[Part]:
    for number, cell in enumerate(work.cells, 1):
        provided = cell.source.strip() in template
        yield Part(f"cell {number}", cell.kind == "code", cell.source, provided)
    for path, source in work.helpers.items():
        yield Part(path, True, source, False)


def notebook_view(work: Work | None, template: frozenset[str]) -> tuple[list[Part], bool]:
    """As much as fits on a page, and whether anything was left off."""
    shown: list[Part] = []
    room = _MOST_CHARACTERS
    for part in parts(work, template) if work else ():
        if not part.code:
            part = replace(part, source=without_data(part.source))
        if len(part.source) > room or len(shown) == _MOST_PARTS:
            return [*shown, Part(part.label, part.code, part.source[:room], False)], True
        shown.append(part)
        room -= len(part.source)
    return shown, False


def defining(shown: list[Part], name: str) -> int | None:
    """The position of the last part that seems to define `name`."""
    for position in reversed(range(len(shown))):
        part = shown[position]
        if part.code and name in part.source and name in defined_names(part.source):
            return position
    return None
