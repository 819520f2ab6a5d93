"""Split a script in Jupytext's percent format into cells.

Jupytext itself imports nbformat, which alone takes longer than grading a notebook.
"""

import re
from collections.abc import Iterator

from .work import Cell

_MARKER = re.compile(r"^# ?%%(?=[ \t]|$)(.*)\n?", re.MULTILINE)
_COMMENT = re.compile(r"^# ?", re.MULTILINE)


def split_percent(text: str) -> Iterator[tuple[int, str, Cell]]:
    """Yield each cell with the line on which its source starts and the rest of its marker."""
    parts = ["", *_MARKER.split(text)]
    line = 1
    for marker, body in zip(parts[::2], parts[1::2], strict=True):
        if re.search(r"\[(markdown|md|raw)\]", marker):
            yield line, marker, Cell("markdown", _COMMENT.sub("", body).strip())
        elif body.strip():
            yield line, marker, Cell("code", body.rstrip())
        line += body.count("\n") + 1
