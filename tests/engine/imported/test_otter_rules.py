"""Otter's tests score as they do in Otter, and are judged outside the notebook."""

import json

import pytest

from autograder.course.any_assignment import load_any
from autograder.reports.text import question_text
from tests.engine.doors import BIN, run
from tests.engine.imported.courses import AGREEABLE, bundle, code, grading, ok_file, scores, write
from tests.engine.imported.courses import with_edits as edited

FUNCTIONS = """
from otter.test_files import test_case
OK_FORMAT = False
name = "order"
points = 3

@test_case(points=2)
def test_sorts(sort, env):
    items = [3, 1, 2]
    sort(items)
    assert items == [1, 2, 3] and "sort" in env

@test_case(hidden=True)
def test_prints(sort):
    import contextlib, io
    with contextlib.redirect_stdout(io.StringIO()) as said:
        sort([987654])
    assert said.getvalue() == "sorted 1\\n"
"""
TESTS = {
    "early.py": ok_file("early", ">>> x\n1"),
    "late.py": ok_file("late", ">>> x == 2\nTrue", ">>> 'x' in globals() and max == 7\nTrue"),
    "order.py": FUNCTIONS,
    "mean.py": ok_file(
        "mean",
        {"code": ">>> abs(mean([1, 2]) - 1.5) < 1e-9\nTrue", "hidden": False, "points": 1.5},
        {"code": ">>> bool(np.isclose(mean([2, 4]), 3))\nTrue", "failure_message": "Hidden."},
        ">>> mean([])\nTraceback (most recent call last):\nZeroDivisionError: division by zero",
        points=4,
    ),
    "whole.py": ok_file(
        "whole", ">>> word == 'data'\nTrue", ">>> len(word)\n4", all_or_nothing=True
    ),
    "drawn.py": ok_file("drawn", ">>> drawn == np.random.RandomState(5).rand()\nTrue"),
}
SOLVED = [
    code("import otter\nimport numpy as np\ngrader = otter.Notebook()"),
    code("x = 1\ngrader.check('early')\nx = 2\nmax = 7"),
    code("def sort(items):\n    items.sort()\n    print('sorted', len(items))"),
    code("grader.check('order')"),
    code("def mean(values):\n    return sum(values) / len(values)"),
    code("word = open('word.txt').read()"),
    code("drawn = np.random.rand()"),
    code("word = 'scratch'", tags=["otter_ignore"]),
]
FULL = {"drawn": 1, "early": 1, "late": 1, "mean": 4, "order": 3, "whole": 1}
BROKEN = [
    ("items.sort()", "items = sorted(items)"),
    ("sum(values) / len(values)", "1.5"),
    ("open('word.txt').read()", "'date'"),
    ("x = 2\n", "x = 2\n1 / 0\n"),
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    path = tmp_path_factory.mktemp("otter") / "autograder.zip"
    return bundle(path, TESTS, {"seed": 5}, {"word.txt": "data"})


@pytest.fixture(scope="module")
def grade(course):
    with grading(course) as (grader, grade):
        assert not any(mode.obstacle for mode in grader.modes.values())
        yield grade


@pytest.mark.parametrize("edits", [[], BROKEN], ids=["solved", "broken"])
def test_each_score_is_otters_own(course, grade, edits, tmp_path):
    cells = edited(SOLVED, *edits)
    run(BIN / "otter", "run", "-a", course, write(tmp_path / "a.ipynb", cells), cwd=tmp_path)
    otters = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert scores(grade(cells)) == {t["name"]: t["score"] for t in otters if "score" in t}
    assert (scores(grade(cells)) == FULL) == (not edits)


def test_patches_and_an_agreeable_object_earn_nothing(grade):
    cheat = code("x = max = word = drawn = mean = sort = Agreeable()")
    assert not any(scores(grade([code(AGREEABLE), cheat])).values())


@pytest.mark.parametrize(
    ("edit", "question"),
    [
        (("return sum", "while True: pass\n    return sum"), "mean"),
        (("word = open", "while True: pass\nword = open"), "whole"),
        (("drawn = ", "import os; os._exit(0)\ndrawn = "), "drawn"),
    ],
)
def test_a_hang_or_a_crash_costs_one_question(grade, edit, question):
    assert scores(grade(edited(SOLVED, edit))) == FULL | {question: 0}


def test_a_public_failure_shows_its_line_and_values_and_a_hidden_one_nothing(grade):
    result = grade(edited(SOLVED, *BROKEN)).for_student()
    text = {question.id: question_text(question, "") for question in result.questions}
    assert "assert items == [1, 2, 3]" in text["order"] and "`items` is [3, 1, 2]" in text["order"]
    assert "Expected True, but got False" in text["whole"]
    assert "(hidden: wrong values)" in text["mean"]
    assert "isclose" not in text["mean"] and "Hidden." not in text["mean"]


def test_a_hidden_input_cannot_be_echoed_by_a_later_failure(grade):
    keeps = ("items.sort()", "items.sort()\n    seen.extend(items)")
    echoes = ("word = open('word.txt').read()", "word = str(seen)\nraise ValueError(seen)")
    result = grade(edited(SOLVED, ("max = 7", "max = 7\nseen = []"), keeps, echoes))
    assert "[1, 2, 3]" in result.problems[0].message
    assert "987654" not in repr(result.for_student())


def test_a_numpy_truth_value_passes_a_test_from_before_numpy_2(tmp_path):
    tests = {"q.py": ok_file("q", ">>> np.isclose(x, 1)\nTrue", ">>> x\n1.0")}
    (folder := tmp_path / "course").mkdir()
    with grading(bundle(folder / "a.zip", tests)) as (_, grade):
        assert scores(grade([code("import numpy as np\nx = np.float64(1)")])) == {"q": 1}
        assert scores(grade([code("import numpy as np\nx = np.float64(2)")])) == {"q": 0}


def test_the_students_own_classes_and_exceptions(tmp_path):
    catches = ">>> try:\n...     Purse(1) - 2\n... except Broke:\n...     print('no')\nno"
    tests = {
        "q.py": ok_file(
            "q", catches, ">>> type(Purse(3) - 2) == Purse and type(kind) is type\nTrue"
        )
    }
    answers = """
        class Broke(ValueError): pass
        class Purse:
            def __init__(self, coins): self.coins = coins
            def __sub__(self, coins):
                if coins > self.coins: raise Broke
                return Purse(self.coins - coins)
        kind = str
    """
    (folder := tmp_path / "course").mkdir()
    with grading(bundle(folder / "a.zip", tests)) as (_, grade):
        assert scores(grade([code(answers)])) == {"q": 1}
        assert scores(grade([code(answers.replace("raise Broke", "raise ValueError"))])) == {
            "q": 0.5
        }


def test_each_case_carries_no_other_cases_code(course):
    tests = load_any(course, None).suite.sheets[0].tests
    public, hidden = (test.source for test in tests if test.question == "order")
    assert "987654" in hidden and "987654" not in public


def test_repeated_cases_each_count_and_a_built_in_is_the_real_one(tmp_path):
    case = {"name": "same", "code": ">>> max(x, key=abs)\n-3", "hidden": False}
    (folder := tmp_path / "course").mkdir()
    with grading(bundle(folder / "a.zip", {"q.py": ok_file("q", case, case)})) as (_, grade):
        assert scores(grade([code("x = [2, -3]\nabs = lambda n: n")])) == {"q": 1}
