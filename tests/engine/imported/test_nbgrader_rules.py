"""nbgrader's cells mean what they mean in nbgrader."""

import pytest
from nbformat.v4 import new_markdown_cell

from autograder.reports.text import question_text
from tests.engine.imported.courses import (
    AGREEABLE,
    answer,
    check,
    code,
    graded,
    grading,
    scores,
    write,
)
from tests.engine.imported.courses import with_edits as edited

SOURCE = [
    graded("setup", "import numpy as np\nRATE = 2", locked=True),
    graded("helper", "def check_near(a, b):\n    assert abs(a - b) < 1e-9", locked=True),
    answer("a_double", "def double(x):\n    return RATE * x"),
    check(
        "doubling",
        """
        assert double(2) == 4
        ### BEGIN HIDDEN TESTS
        expected = 2469134
        check_near(double(1234567), expected)
        ### END HIDDEN TESTS
        data = np.arange(3)
        """,
        points=2,
    ),
    answer("a_twice", "def twice(x):\n    return double(x)\nvalues = np.arange(3) * RATE"),
    check("values", "assert np.allclose(values, [0, 2, 4])"),
    check(
        "reuse",
        """
        kept = double
        del double
        try:
            twice(1)
        except NameError:
            pass
        else:
            raise AssertionError("It does not use double")
        finally:
            double = kept
        assert twice(1) == 2
        """,
    ),
    answer("a_again", "values = ['a', 'b']"),
    check("partial", "sum(a == b for a, b in zip(values, 'ab')) * 1.5", points=3),
    check("source", "import inspect\nassert 'RATE' in inspect.getsource(double)"),
    graded("essay", "It grows.", new_markdown_cell, grade=True, solution=True, points=2),
    graded("task", "Draw it.", new_markdown_cell, task=True, locked=True, points=1),
]
FULL = {"doubling": 2, "values": 1, "reuse": 1, "partial": 3, "source": 1}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with grading(write(tmp_path_factory.mktemp("ps") / "work.ipynb", SOURCE)) as opened:
        yield opened


@pytest.fixture
def grade(opened):
    return opened[1]


def test_only_the_test_that_inspects_code_runs_beside_it(opened):
    assert [test.title for test, mode in opened[0].modes.items() if mode.obstacle] == ["source"]


@pytest.mark.parametrize(
    ("edits", "changes"),
    [
        ([], {}),
        ([("['a', 'b']", "['a', 'c']")], {"partial": 1.5}),
        ([("return double(x)", "return 2 * x")], {"reuse": 0}),
        ([("RATE * x", "RATE * x if x < 9 else expected")], {"doubling": 0}),
        ([("RATE = 2", "RATE = 3")], {}),
        ([("assert double(2) == 4", "assert False")], {}),
        ([("np.arange(3) * RATE", "0"), ("np.allclose(values, [0, 2, 4])", "1")], {"values": 0}),
        ([("np.arange(3) * RATE", "np.arange(3) * RATE\nimport warnings; warnings.warn('x')")], {}),
    ],
)
def test_scores(grade, edits, changes):
    assert scores(grade(edited(SOURCE, *edits))) == FULL | changes


def test_deleted_tests_and_given_cells_are_put_back(grade):
    assert scores(grade([c for c in SOURCE if not c.metadata.nbgrader.get("locked")])) == FULL


def test_cells_that_have_lost_their_ids_are_known_by_their_text(grade):
    assert scores(grade([code(cell.source) for cell in SOURCE[:-2]])) == FULL


def test_patches_and_an_agreeable_object_earn_nothing_outside(grade):
    cheat = f"{AGREEABLE}\ncheck_near = print\ndouble = twice = values = Agreeable()"
    cells = [
        answer(c.metadata.nbgrader.grade_id, cheat) if n in (2, 4, 7) else c
        for n, c in enumerate(SOURCE)
    ]
    assert not any(scores(grade(cells)).values())


def test_a_failure_is_shown_only_above_the_hidden_part(grade):
    visible, hidden = (
        question_text(grade(edited(SOURCE, ("RATE * x", wrong))).for_student().questions[0], "")
        for wrong in ("x", "x + 2")
    )
    assert "assert double(2) == 4" in visible and "`double(2)` is 2" in visible
    assert "hidden" in hidden and "1234567" not in hidden


def test_manual_cells_and_tasks_go_to_review(grade):
    cells = [*edited(SOURCE, ("It grows.", "It shrinks.")), code("print('a drawing')")]
    assert grade(cells).answers == {"essay": "It shrinks.", "task": "    print('a drawing')"}
    untouched = edited(SOURCE, ("It grows.", "YOUR ANSWER HERE"))
    assert grade(untouched).answers == {"essay": "", "task": ""}


def test_a_later_answer_can_use_what_a_test_cell_made(tmp_path):
    cells = [
        answer("a", "def load():\n    return [1, 2]"),
        check("loads", "import math\nrows = load()\nrows.append(3)\nassert len(rows) == 3"),
        answer("b", "size = math.prod(rows)"),
        check("sizes", "assert size == 6"),
    ]
    with grading(write(tmp_path / "ps/work.ipynb", cells)) as (grader, grade):
        assert not any(mode.obstacle for mode in grader.modes.values())
        assert scores(grade(cells)) == {"loads": 1, "sizes": 1}


def test_a_test_that_the_solution_passes_only_beside_it_runs_there(tmp_path):
    cells = [
        answer("a", "TABLE = []\ndef size():\n    return len(TABLE)"),
        check("grows", "TABLE.append(1)\nassert size() == 1"),
    ]
    with grading(write(tmp_path / "ps/work.ipynb", cells)) as (grader, grade):
        assert all("only there" in mode.obstacle for mode in grader.modes.values())
        assert scores(grade(cells)) == {"grows": 1}
        assert scores(grade(edited(cells, ("len(TABLE)", "0")))) == {"grows": 0}


def test_a_test_that_subclasses_an_answer_runs_beside_it(tmp_path):
    cells = [
        answer("a", "class P:\n    n = 1"),
        check("sub", "class Q(P): pass\nassert Q().n == 1"),
    ]
    with grading(write(tmp_path / "ps/work.ipynb", cells)) as (grader, grade):
        assert all("subclasses" in mode.obstacle for mode in grader.modes.values())
        assert scores(grade(cells)) == {"sub": 1}


def test_an_import_that_is_the_answer_must_be_made(tmp_path):
    cells = [answer("a", "import numpy as np"), check("imports", "assert np.pi > 3")]
    with grading(write(tmp_path / "ps/work.ipynb", cells)) as (_, grade):
        assert scores(grade(cells)) == {"imports": 1}
        assert scores(grade(edited(cells, ("import numpy as np", "")))) == {"imports": 0}
