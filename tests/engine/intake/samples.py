"""A tiny assignment, and builders for what its students hand in."""

import io
import json
import zipfile

from autograder.errors import Unreadable
from autograder.gradebook.attempts import counting
from autograder.gradebook.records import Attempt
from autograder.intake.discover import discover
from autograder.intake.expected import Expected
from autograder.intake.filing import file_attempts
from autograder.intake.load import load
from autograder.limits import Limits
from autograder.work import Cell

STUBS = [f'def {name}(x):\n    """Do it."""\n    raise NotImplementedError' for name in "fg"]
F, G = "def f(x):\n    return x + 1", "def g(x):\n    return x * 2"
EXPECTED = Expected(
    frozenset("fg"),
    tuple(Cell("code", stub) for stub in STUBS),
    frozenset({"selfcheck", "tests", "figures.py"}),
)


def notebook(*sources, **extra):
    cells = [
        {"cell_type": "code", "source": source.splitlines(True), "metadata": {}, "outputs": []}
        for source in sources
    ]
    return json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 4, **extra}).encode()


BLANK, HALF, FULL = notebook(*STUBS), notebook(F, STUBS[1]), notebook(F, G)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` maps a name or a ZipInfo to its content."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            if isinstance(name, str):
                name = zipfile.ZipInfo(name)
            archive.writestr(name, data, method)
    return stream.getvalue()


def write(folder, files):
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def intake(*paths, limits=Limits(), **options):  # noqa: B008 (frozen)
    """Each student's Work, or the cause for which there is none."""
    found = {}
    given = discover(paths, limits, **{"assignment": "lab", **options})
    for student, own in file_attempts(given, {}, "lab").items():
        attempts = [
            Attempt(n, each, 1, 0, None, None, "", False, "", False) for n, each in enumerate(own)
        ]
        try:
            found[student] = load(counting(attempts)[0].submission, EXPECTED, limits)
        except Unreadable as error:
            found[student] = str(error)
    return found


def code(work):
    cells = getattr(work, "cells", work)
    return [cell.source for cell in cells if cell.kind == "code"]
