"""Make a small assignment from readable sources, and grade changed copies of its solution."""

import json
import sys
import zipfile
from contextlib import contextmanager
from textwrap import dedent

from autograder.course.assignment import Assignment, write_files
from autograder.course.config import FILENAME, PLUGIN
from autograder.course.template import notebook_cells
from autograder.grading.session import open_grader
from autograder.results import Status
from autograder.work import Cell, Work
from tests.engine.doors import autograder, run, save

IMPORTS = """\
import math
import numpy as np
import pytest
from autograder.checks import *
"""


def question(name, names, *cells):
    heading = f'# %% [markdown] question="{name}" points=1 names={json.dumps(names.split())}'
    return f"{heading}\n# ## {name}\n\n{given(*cells)}"


def given(*cells):
    return "".join(f"# %%\n{dedent(cell).strip()}\n\n" for cell in cells)


def solution(code):
    return f"# BEGIN SOLUTION\n{dedent(code).strip()}\n# END SOLUTION"


def check(body, name="it", hidden=False):
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().split("\n"))
    mark = "@pytest.mark.hidden\n" if hidden else ""
    return f'\n{mark}def test_{name}(student, reference, capsys):\n    """{name}"""\n{lines}'


def same(name):
    return check(f"expect_close(student.{name}, reference.{name})", hidden=True)


class Lab:
    def __init__(self, root, parts, checks, provided=None, **settings):
        """`checks` holds the source of each question's, and `provided` each file's text."""
        self.root = root
        config = {"plugins": [{PLUGIN: {"assignments": {"lab": {"tolerance": "each"} | settings}}}]}
        files = {
            FILENAME: json.dumps(config),
            "solutions/lab/master.py": "# %% [markdown]\n# # Lab\n\n" + "".join(parts),
            **{f"solutions/lab/provided/{n}": dedent(t) for n, t in (provided or {}).items()},
            **{f"tests/lab/test_{name}.py": IMPORTS + text for name, text in checks.items()},
        }
        write_files(root, {name: text.encode() for name, text in files.items()})
        self.assignment = Assignment(root, "lab")

    def solved(self, *edits):
        return edited(notebook_cells(self.assignment.master, (), solved=True), *edits)

    @contextmanager
    def grading(self):
        with open_grader(self.assignment, trust=False) as grader:

            def grade(cells, helpers=None):
                result = grader.grade(Work("lab.ipynb", tuple(cells), helpers or {}))
                assert result.status is Status.GRADED, result.cause
                return result

            yield grade

    def verify(self, status=0):
        return autograder("verify", "--course", self.root, status=status).stdout

    def hand_out(self):
        autograder("build", "--course", self.root, "-o", self.root / "dist")
        desk = self.root.parent / "desk"
        with zipfile.ZipFile(self.root / "dist/lab/handout.zip") as handout:
            handout.extractall(desk)
        return desk


def edited(cells, *edits):
    for old, new in edits:
        assert sum(old in cell.source for cell in cells) == 1, old
        cells = [Cell(cell.kind, cell.source.replace(old, new)) for cell in cells]
    return list(cells)


def lost(result):
    return [question.id for question in result.questions if not question.passed]


def said(result, name):
    """Why each failed check of one question failed."""
    checks = next(question for question in result.questions if question.id == name).checks
    return "\n".join(check.detail.reason for check in checks if check.detail)


def self_check(desk, cells, status=0):
    save(desk / "lab.ipynb", cells)
    return run(sys.executable, "-m", "selfcheck", cwd=desk, status=status).stdout
