"""The cnn master, run as a solved or a blank notebook without its figures and checks."""

from pathlib import Path
from types import SimpleNamespace

from autograder.course.assignment import Assignment
from autograder.course.template import notebook_cells

FOLDER = Path(__file__).parents[3] / "solutions" / "cnn"
MASTER = Assignment(FOLDER.parents[1], "cnn").master
BLANK = notebook_cells(MASTER, (), solved=False)


def solved(*edits):
    """The reference's namespace, after each (old, new) edit of its source."""
    source = MASTER.code
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    namespace = {}
    exec(source, namespace)
    return namespace


def blank():
    namespace = {}
    for cell in BLANK:
        if cell.kind == "code" and cell.source.startswith(("def ", "class ")):
            exec(f"import numpy as np\n{cell.source}", namespace)
    return namespace


reference = SimpleNamespace(**solved())
