"""What a student handed in, reduced to text and a few images. Imports nothing of ours."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from msgspec import Struct


class Cell(Struct, frozen=True, array_like=True):
    kind: Literal["code", "markdown"]  # a raw cell counts as Markdown
    source: str


class Origin(StrEnum):
    PASTED = "pasted"
    OUTPUT = "output"  # of a cell that the student wrote or changed
    HANDOUT = "handout"  # the output of a cell that is as it was handed out


class Image(Struct, frozen=True, omit_defaults=True):
    """A raster image that goes with a written answer, or the reason why there is none to show."""

    origin: Origin
    cell: int  # 0 if unknown
    media_type: str = ""  # as its bytes show it
    base64: str = ""  # text, because packing cannot mend a Work that holds bytes
    left_out: str = ""


def own_images(images: Iterable[Image]) -> list[Image]:
    return [image for image in images if image.origin is not Origin.HANDOUT]


class CellNote(Struct, frozen=True, omit_defaults=True):
    """What the cell's metadata says to Otter or nbgrader."""

    grade_id: str = ""
    is_ignored: bool = False
    checks: tuple[str, ...] = ()  # the questions that are checked after it
    opens: str = ""  # the name of the assignment's notebook that starts here


class Work(Struct, frozen=True):
    """One notebook or script. Cells are numbered from 1, Markdown included."""

    filename: str
    cells: tuple[Cell, ...]
    helpers: dict[str, str] = {}  # source of the modules that it imports, by relative POSIX path
    notes: tuple[str, ...] = ()  # choices made on the way in, such as which notebook was taken
    images: dict[str, tuple[Image, ...]] = {}  # by written question
    cell_notes: dict[int, CellNote] = {}  # by number; only for an imported assignment
