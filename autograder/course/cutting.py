"""Take lines out of a master, and leave each cell on the line that it has in the file."""

import re
from collections.abc import Sequence

from .master import Master
from .needs import is_blank, span_of

_SOLUTION = re.compile(r"# BEGIN SOLUTION.*?# END SOLUTION", re.DOTALL)


def without_lines(whole: Master, lines: Sequence[str], cut: set[int]) -> str:
    """Each cell closes up over its `cut` lines, and is padded at its end to its old length."""
    cut = _with_markers_paired(whole, lines, cut)
    result = list(lines)
    for entry in whole.cells:
        span = span_of(whole, entry)
        if cut.isdisjoint(span):
            continue
        left: list[str] = []
        in_gap = False
        for index in span:
            if index in cut:
                in_gap = len(left) < 2 or is_blank(left[-1])  # so blank lines do not double
            elif not (in_gap and is_blank(lines[index])):
                left.append(lines[index])
                in_gap = False
        has_content = _is_code if entry.cell.kind == "code" else _is_text
        if span.start in cut or not any(map(has_content, left[1:])):
            left = []
        result[span.start : span.stop] = left + [""] * (len(span) - len(left))
    return "\n".join(result)


def _with_markers_paired(whole: Master, lines: Sequence[str], cut: set[int]) -> set[int]:
    """A solution's two markers go if all its code does. If any stays, they must go on hiding it."""
    cut = set(cut)
    for block in _SOLUTION.finditer(whole.text):
        first, last = (whole.text.count("\n", 0, offset) for offset in block.span())
        code = {index for index in range(first, last) if _is_code(lines[index])}
        if code - cut:
            cut -= {first, last}
        elif code:
            cut.update(range(first, last + 1))
    return cut


def _is_text(line: str) -> bool:
    return not is_blank(line)


def _is_code(line: str) -> bool:
    return bool(line.partition("#")[0].strip())
