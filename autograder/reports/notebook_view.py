"""A student's cells and helper files, laid out for reading."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..course.model import Question
from ..source.landmarks import Landmarks
from ..source.text import defined_names
from ..work import Cell, Work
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


def defining(shown: list[Part], question: Question) -> dict[str, int]:
    """For each of its names, the position of the last part that seems to define it.

    A variable is looked for under the question's own heading first, since it may be reused.
    """
    landmarks = Landmarks([Cell("code" if p.code else "markdown", p.source) for p in shown])
    own = range(*landmarks.span(question.id))
    found = {}
    for name in question.names:
        code = [n for n, part in enumerate(shown) if part.code and name in part.source]
        defines = [n for n in code if name in defined_names(shown[n].source)]
        sets = re.compile(rf"^{re.escape(name)}\b", re.MULTILINE)
        is_code = any(re.search(rf"(def|class) +{name}\b", shown[n].source) for n in defines)
        within = [n for n in code if n in own and not is_code and sets.search(shown[n].source)]
        if positions := within or defines:
            found[name] = positions[-1]
    return found
