"""What a student handed in, reduced to text. Imports nothing of ours."""

from typing import Literal

from msgspec import Struct


class Cell(Struct, frozen=True, array_like=True):
    kind: Literal["code", "markdown"]  # a raw cell counts as Markdown
    source: str


class Work(Struct, frozen=True):
    """One notebook or script. Cells are numbered from 1, Markdown included."""

    filename: str
    cells: tuple[Cell, ...]
    helpers: dict[str, str] = {}  # source of the modules that it imports, by relative POSIX path
    notes: tuple[str, ...] = ()  # choices made on the way in, such as which notebook was taken
