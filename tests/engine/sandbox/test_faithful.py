"""How a sandbox runs cells changes nothing that a notebook can compute or be told."""

import contextlib
import io

import pytest

from autograder.grading.session import open_grader
from autograder.work import Work
from tests.engine.sandbox.courses import RUN_ALL, code

DRAWS = """
import copy, pickle
import numpy as np
for seed in (0, 42, 42, 2**70, True, np.int64(3), [1, 2], np.random.PCG64(5)):
    rng = np.random.default_rng(seed=seed)
    others = [*rng.spawn(2), *rng.spawn(1)[0].spawn(1), copy.deepcopy(rng)]
    others.append(pickle.loads(pickle.dumps(rng)))
    print([each.integers(2**60) for each in (rng, *others)], rng.bit_generator.state)
try:
    np.random.default_rng(-1)
except ValueError as error:
    print(error)
"""


@pytest.fixture(scope="module")
def run(cnn):
    with open_grader(cnn, trust=False) as grader:
        yield lambda *cells: grader.grade(Work("a.ipynb", tuple(code(*cells, RUN_ALL))))


def test_a_seed_gives_the_numbers_that_it_gives_outside(run):
    with contextlib.redirect_stdout(io.StringIO()) as outside:
        exec(DRAWS, {})
    assert run(DRAWS).output == outside.getvalue()


def test_each_definition_in_a_cell_fails_alone_and_on_its_own_line(run):
    cell = "def a():\n    return 1\n\nclass B(Absent):\n    pass\ndef c():\n    return 1 / 0"
    result = run(cell, "print(a())\nc()")
    assert result.output == "1\n"
    first, second = result.problems
    assert (first.place.line, first.place.source) == (4, "class B(Absent):")
    assert "(at cell 1, line 7" in second.message
