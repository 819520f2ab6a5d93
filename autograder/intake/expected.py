"""What intake needs to know of an assignment. Imports only `work`."""

from msgspec import Struct

from ..work import Cell


class Expected(Struct, frozen=True):
    names: frozenset[str]  # every graded name
    template: tuple[Cell, ...]  # the blank notebook
    provided: frozenset[str]  # the files and folders that the handout puts beside it
    answer_files: tuple[tuple[str, str], ...] = ()  # the path and blank text of those to fill in
