"""The example data lab. Otter, Gradescope and a cluster grade it in their own tests."""

import sys
from pathlib import Path

import pytest

from autograder.grading.session import open_grader
from autograder.work import Work
from tests.engine.doors import BIN, autograder, grades, run, save
from tests.engine.sandbox.courses import feedback
from tests.engine.student.desk import Desk
from tests.engine.subjects.lab import edited, lost

SCATTER = 'ax.scatter(model.predict(test[["temperature", "rain"]]), test["rides"])'
GUESS = 'test["guess"] = model.predict(test[["temperature", "rain"]])\n'


def test_it_verifies(bikes):
    assert "all as they should be" in autograder("verify", "--course", bikes.root).stdout


def test_grade_and_its_feedback(bikes, tmp_path):
    save(tmp_path / "class/ada.ipynb", bikes.partly_right)
    save(tmp_path / "class/blank.ipynb", bikes.assignment.template)
    autograder("grade", tmp_path / "class", "-o", tmp_path / "out", "--course", bikes.root)
    ada, blank = grades(tmp_path / "out").values()
    assert {question: float(ada[question]) for question in bikes.scores} == bikes.scores
    page = feedback(tmp_path / "out", ada)
    assert "table = DataFrame({'sky': ['wet', 'dry'," in page
    assert "in row 'dry', column 'rides', you have 180, expected 60" in page
    assert "Your rides column holds each group's total" in page
    assert "it is the blank notebook" in feedback(tmp_path / "out", blank)


def test_plain_pytest(bikes, tmp_path):
    command = BIN / "pytest", "-q", "--import-mode=importlib", "tests/bikes"
    assert "10 passed" in run(*command, cwd=bikes.root).stdout
    notebook = save(tmp_path / "ada.ipynb", edited(bikes.solved, ('rides="mean"', 'rides="max"')))
    assert "3 failed" in run(*command, "--submission", notebook, cwd=bikes.root, status=1).stdout


@pytest.fixture(scope="module")
def grader(bikes):
    with open_grader(bikes.assignment, trust=False) as grader:
        yield grader


@pytest.mark.parametrize(
    ("drawing", "losses"),
    [
        (GUESS + 'plt.plot(test.guess, test.rides, "o")\nplt.plot([0, 900], [0, 900])', []),
        (GUESS + 'test.plot.scatter("guess", "rides", ax=ax)\nplt.show()', []),
        (
            GUESS
            + "plt.plot([1], 'o')\nplt.show()\nplt.scatter(test.guess, test.rides)\nax = plt.gca()",
            [],
        ),
        (GUESS + "ax.scatter(test.rides, test.guess)", ["plot"]),
        (GUESS + "ax.plot(test.guess, test.rides)", ["plot"]),
    ],
)
def test_other_ways_to_draw(bikes, grader, drawing, losses):
    cells = edited(bikes.solved, (SCATTER, drawing))
    assert lost(grader.grade(Work("bikes.ipynb", tuple(cells)))) == losses


def test_in_a_kernel(bikes, tmp_path):
    desk = Desk(Path(sys.executable), tmp_path / "desk", bikes.handout, home=tmp_path)
    with desk.kernel() as kernel:
        *_, everything = kernel.run_all(bikes.solved[:-1])
        assert "6 of 6 questions pass" in everything
        kernel.run("days = days.head()")
        assert "✓ cleaning" in kernel.run("grader.check_all()")
        assert "Later cells change the answer to cleaning" in kernel.run('grader.check("cleaning")')
        save(desk.folder / "bikes.ipynb", bikes.solved)
    assert "6 of 6 questions pass" in desk.terminal("-m", "selfcheck", "--export")
