"""Say what a plain `assert` of a check found wrong."""

import ast
import linecache
import re
from collections.abc import Sequence
from functools import lru_cache
from traceback import walk_tb

from ..results import MAX_TEXT
from .actions import Action
from .standins import brief

_NOT_RAISED = re.compile(r"DID NOT RAISE (?:<class ')?([\w.]+)")


def assertion_reason(error: BaseException, actions: Sequence[Action]) -> str:
    if found := _NOT_RAISED.match(str(error)):
        return f"Expected {found[1]}, but nothing was raised"
    if str(error):
        return str(error)[:MAX_TEXT]
    *_, (frame, line) = walk_tb(error.__traceback__)
    claim = _claim(frame.f_code.co_filename, line)
    reason = f"`{claim}` is false" if claim else "The result is not what this check expects"
    return f"{reason}. Your code last gave {brief(actions[-1].result)}" if actions else reason


@lru_cache(maxsize=1024)
def _claim(filename: str, line: int) -> str:
    """Unparsed, as it is in a handout, so that both say the same."""
    for node in ast.walk(ast.parse("".join(linecache.getlines(filename)))):
        if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
            return ast.unparse(node.test).replace("`", "'")[:MAX_TEXT]
    return ""
