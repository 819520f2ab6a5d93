"""Apply Otter's solution markers to a cell or a file."""

import re
from pathlib import Path

from ..errors import UserError
from ..source.statement import statements_of

MARKER = re.compile(r"#\s*(\w+ )?SOLUTION\b")
_BEGIN = re.compile(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?\s*")
_END = re.compile(r"\s*# END SOLUTION\s*")
_INLINE = re.compile(r"""(\s*)(?:([\w\s,.:"'\[\]]+?) = )?.*?\s*# SOLUTION( NO PROMPT)?\s*""")


def apply_markers(source: str, path: Path, first_line: int, *, solved: bool) -> str:
    """Without the markers and, unless it is `solved`, with a placeholder for each solution."""
    lines = []
    opened = 0
    for number, line in enumerate(source.split("\n"), first_line):
        if not MARKER.search(line):
            if solved or not opened:
                lines.append(line)
        elif (begin := _BEGIN.fullmatch(line)) and not opened:
            opened = number
            if not solved and not begin[2]:
                lines.append(f"{begin[1]}raise NotImplementedError")
        elif _END.fullmatch(line) and opened:
            opened = 0
        elif (inline := _INLINE.fullmatch(line)) and not opened:
            stub = f"{inline[2]} = ..." if inline[2] else "raise NotImplementedError"
            if solved or not inline[3]:
                lines.append(line.rpartition("#")[0].rstrip() if solved else inline[1] + stub)
        else:
            raise UserError(f"{path}:{number}: this solution marker is misspelt or out of place")
    if opened:
        raise UserError(f"{path}:{opened}: `# BEGIN SOLUTION` has no `# END SOLUTION` in its cell")
    result = "\n".join(lines)
    try:
        statements_of(result)
    except SyntaxError as error:
        where = f"{path}:{max(first_line - 1, 1)}"
        raise UserError(f"{where}: without its solution, this code has {error.msg}") from error
    return result
