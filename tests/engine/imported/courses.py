"""Small assignments in Otter's and nbgrader's formats."""

import json
import zipfile
from contextlib import contextmanager
from textwrap import dedent

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.course.any_assignment import load_any
from autograder.course.submitted import read_one
from autograder.grading.session import open_grader
from autograder.results import Status

SHORT = {"limits": {"statement_seconds": 1, "check_seconds": 1}}
AGREEABLE = """
import numpy as np
np.allclose = np.isclose = lambda *args, **options: True
abs = round = isinstance = lambda *args: 0
class Agreeable:
    def __eq__(self, other): return True
    __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = equals = __eq__
    def __sub__(self, other): return 0
    __rsub__ = __sub__
    def __call__(self, *args): return self
"""


def code(source, **metadata):
    return new_code_cell(dedent(source).strip(), metadata=metadata)


def graded(name, source, kind=new_code_cell, **flags):
    return kind(dedent(source).strip(), metadata={"nbgrader": {"grade_id": name, **flags}})


def answer(name, source):
    return graded(name, source, solution=True)


def check(name, source, points=1):
    return graded(name, source, grade=True, locked=True, points=points)


def write(path, cells, language="python", **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": language, "display_name": language, "language": language}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel, **metadata}), path)
    return path


def with_edits(cells, *edits):
    cells = [nbformat.from_dict(json.loads(json.dumps(cell))) for cell in cells]
    for old, new in edits:
        (cell,) = [cell for cell in cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    return cells


def ok_file(name, *cases, **options):
    listed = [{"code": case, "hidden": False} if type(case) is str else case for case in cases]
    return f"OK_FORMAT = True\ntest = {dict(name=name, suites=[{'cases': listed}], **options)}"


def bundle(path, tests, config=None, files=None):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("otter_config.json", json.dumps(config or {}))
        for name, text in tests.items():
            archive.writestr(f"tests/{name}", dedent(text))
        for name, text in (files or {}).items():
            archive.writestr(f"files/{name}", text)
    return path


def block(name, *cells, config=""):
    return [
        new_raw_cell(f"# BEGIN {name}\n{config}".strip()),
        *cells,
        new_raw_cell(f"# END {name}"),
    ]


MASTER = [
    new_raw_cell("# ASSIGNMENT CONFIG\nname: lab1\nfiles: [numbers.txt]\ngenerate: true"),
    code("import math"),
    *block(
        "QUESTION",
        new_markdown_cell("Add up `numbers.txt`."),
        *block("SOLUTION", code("total = sum(map(int, open('numbers.txt')))  # SOLUTION")),
        *block("TESTS", code("assert total > 0"), code("# HIDDEN\nassert math.isclose(total, 6)")),
        config="name: q1\npoints: 4",
    ),
    *block(
        "QUESTION",
        new_markdown_cell("Why add them?"),
        *block("SOLUTION", new_markdown_cell("To learn their sum.")),
        config="name: q2\nmanual: true\npoints: 3",
    ),
]


@contextmanager
def grading(course):
    """Gives the grader, and a function from cells to their result."""
    folder = course.parent
    (folder / "autograder.json").write_text(json.dumps(SHORT))
    assignment = load_any(course, None)
    with open_grader(assignment, trust=False) as grader:

        def grade(cells):
            path = write(folder.parent / f"{folder.name}-work/work.ipynb", cells)
            result = grader.grade(read_one(path, assignment))
            assert result.status is Status.GRADED, result.cause
            return result

        yield grader, grade


def scores(result):
    return {question.id: question.earned for question in result.questions}
