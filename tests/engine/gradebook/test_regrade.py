"""A grade stands until what it was judged by changes, and `regrade` then needs no download."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from msgspec.structs import replace

from autograder.checks.collect import collect
from autograder.course.assignment import load_assignment
from autograder.gradebook.database import FILE
from autograder.results import Result, Status
from tests.engine.doors import ROOT, run
from tests.engine.gradebook.classroom import CANVAS_ROSTER, CHECK, HALF_RIGHT, RIGHT, result

MASTER, SQUARE = "solutions/sums/master.py", "tests/sums/test_square.py"
RIGHT_AT_5 = RIGHT.replace("x**2", "5 * x")


@pytest.mark.parametrize(
    ("path", "old", "new", "outdated"),
    [
        (MASTER, "## Squaring", "## Squares\n# Some more prose.", ""),
        (MASTER, "def square(x):", 'def square(x):\n    """Its square."""  # so', ""),
        (MASTER, "Treats zero", "Covers zero", ""),
        (MASTER, "def square(x):", "print(double(4))\n\n\ndef square(x):", ""),
        (SQUARE, "It gives the right value.", "Reworded.", ""),
        (SQUARE, "student.square(5), ", "\n        student.square(5),  # five\n        ", ""),
        (SQUARE, "(5)", "(6)", "square"),
        (SQUARE, "share(1)", "share(2)", "square"),
        (MASTER, "x * x", "abs(x) * x", "square"),
        (MASTER, "points=4", "points=5", "double"),
        ("tests/sums/inputs.py", "5", "6", "double"),
        ("tests/sums/inputs.py", "5", "5  # small", ""),
        ("tests/sums/mistakes/double.toml", "old hint", "new hint", ""),
        ("solutions/sums/provided/data.csv", "1", "2", "double, square"),
    ],
)
def test_only_an_edit_that_can_change_a_score_outdates_it(room, path, old, new, outdated):
    room.write("course/tests/sums/inputs.py", "X = 5")
    room.edit("tests/sums/test_double.py", "import pytest", "import pytest\nfrom .inputs import X")
    room.write("course/tests/sums/mistakes/double.toml", 'hint = "old hint"')
    room.write("course/solutions/sums/provided/data.csv", "1")
    room.store({"a": result(), "b": Result(Status.UNREADABLE, "empty")})
    room.edit(path, old, new)
    rows = room.refresh()
    assert rows["a"]["cause"].removesuffix(" changed after it was graded") == outdated
    assert rows["a"]["status"] == ("out_of_date" if outdated else "graded")
    assert (rows["a"]["total"], rows["b"]["status"]) == ("7", "unreadable")
    assert "Doubling" in room.page("a")


def test_an_upgrade_leaves_every_grade_standing(room):
    room.hand_in("s_101_9001_sums")
    room.grade()
    shutil.copytree(ROOT / "autograder", room.folder / "autograder")
    with (room.folder / "autograder/checks/compare.py").open("a") as module:
        module.write("NEWER = True\n")
    newer = "import autograder.checks.compare as c, autograder.cli.app as a; c.NEWER; a.main()"
    done = run(sys.executable, "-c", newer, "grade", "inbox", "-o", "out", cwd=room.folder)
    assert "1 graded (0 done now, 1 unchanged)" in done.stdout


def test_rewording_a_hidden_check_draws_the_same_inputs(room):
    def draws():
        cases = collect(room.course / "tests/sums", load_assignment(room.course, "sums").rules)
        return [case.seed.entropy for case in cases if case.check.hidden]

    room.edit(SQUARE, "@pytest", "@pytest.mark.hidden\n@pytest")
    first = draws()
    room.edit(SQUARE, 'It gives the right value."""', 'Reworded."""  # and a comment')
    assert draws() == first
    room.edit(SQUARE, "(5)", "(6)")
    assert draws() != first


def test_regrade_shows_who_gains_and_who_loses_and_keeps_the_marks(room):
    room.hand_in("s_101_9001_sums", RIGHT_AT_5)
    room.hand_in("s_102_9002_sums", HALF_RIGHT)
    room.hand_in("s_104_9004_sums")
    room.grade()
    room.mark("101", "why", points=2)
    shutil.rmtree(room.inbox)
    room.edit(SQUARE, "(5)", "(1)")
    refused = room.export("canvas", CANVAS_ROSTER, "--allow-unmarked")
    assert (refused.returncode, "autograder regrade" in refused.stderr) == (2, True)
    done = room.run("regrade", "out")
    assert done.returncode == 0, done.stderr
    assert [" ".join(line.split()) for line in done.stdout.splitlines()[:4]] == [
        "Totals: 1 up, 1 down.",
        "101 (Student, 01) 9 -> 6 -3 square",
        "102 (Student, 02) 4 -> 7 +3 square",
        "Sums: 3 graded, 1 missing (3 done now, 0 unchanged).",
    ]
    assert room.rows()["101"]["why"] == "2"
    assert "0 done now, 3 unchanged" in room.run("regrade", "out").stdout
    assert "3 done now" in room.run("regrade", "out", "--all").stdout


def test_a_new_question_is_graded_from_the_stored_work(room):
    room.hand_in("a", RIGHT + "def cube(x):\n    return x**3\n")
    room.grade()
    question = '# %% [markdown] question="cube" points=5 names=["cube"]\n# ## Cubes\n\n'
    code = "# %%\ndef cube(x):\n    return x**3  # SOLUTION\n\n"
    room.edit(
        MASTER, '# %% [markdown] question="why"', f'{question}{code}# %% [markdown] question="why"'
    )
    room.write("course/tests/sums/test_cube.py", CHECK.replace("NAME", "cube"))
    row = room.refresh()["a"]
    assert (row["status"], row["cube"], row["total"]) == ("out_of_date", "", "7")
    room.run("regrade", "out")
    assert room.rows()["a"]["total"] == "12"


def test_rewording_the_cell_after_an_answer_changes_no_answer(room):
    room.write(
        f"course/{MASTER}", (room.course / MASTER).read_text() + "\n# %% [markdown]\n# Bye.\n"
    )
    room.hand_in("a", why="Mine.\n\n# %% [markdown]\n# Bye.")
    room.grade()
    room.mark("a", "why", points=3)
    room.edit(MASTER, "Bye.", "Goodbye.")
    assert "1 done now" in room.run("regrade", "out", "--all").stdout
    assert room.rows()["a"]["attention"] == ""


def test_a_regrade_that_fails_keeps_the_score_and_says_so(room):
    room.store({"a": result()})
    room.store({"a": Result(Status.GRADER_ERROR, "the disk was full")})
    assert (room.rows()["a"]["total"], "the disk was full" in room.report()) == ("7", True)
    assert room.run("regrade", "out").returncode == 0
    assert "the disk was full" not in room.report()


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
def test_a_lost_gradebook_is_not_silently_begun_again(room, loss):
    room.store({"a": result()})
    room.mark("a", "why", points=2)
    (room.out / FILE).write_bytes(b"")
    if loss == "deleted":
        (room.out / FILE).unlink()
    for done in (room.grade(room.hand_in("a")), room.run("regrade", "out")):
        assert (done.returncode, "backup" in done.stderr) == (2, True)
    assert room.rows()["a"]["why"] == "2"


@pytest.mark.parametrize(
    ("damage", "regrade_mends_it"),
    [
        ("UPDATE results SET data = substr(data, 1, 30) WHERE attempt = 1", True),
        ("DELETE FROM results WHERE attempt = 1", True),
        ("UPDATE attempts SET summary = '{\"sta' WHERE id = 1", True),
        ("UPDATE works SET data = 'nonsense' WHERE attempt = 1", False),
        ("UPDATE attempts SET submission = x'ff00' WHERE id = 1", False),
    ],
)
def test_one_damaged_result_names_its_student_and_can_be_mended(room, damage, regrade_mends_it):
    room.hand_in("s_101_9001_sums")
    room.hand_in("s_102_9002_sums")
    room.grade()
    room.mark("101", "why", points=2)
    with closing(sqlite3.connect(room.out / FILE, isolation_level=None)) as db:
        db.execute(damage)
    shutil.rmtree(room.out / "feedback")
    refused = room.export("canvas", CANVAS_ROSTER, "--allow-unmarked")
    assert (refused.returncode, "damaged: 1 (101)" in refused.stderr) == (2, True)
    assert room.run("regrade", "out").returncode == (0 if regrade_mends_it else 1)
    assert room.grade().returncode == 0
    assert room.export("canvas", CANVAS_ROSTER, "--allow-unmarked").returncode == 0
    assert room.uploaded() == {"101": "9", "102": "7", "103": "EX"}


def test_a_regrade_after_an_edit_gives_what_grading_afresh_does(room):
    room.edit(MASTER, "return x * x", "return double(x) * x / 2")
    builds_on = "def double(x):\n    return {}\n\ndef square(x):\n    return double(x) * x / 2"
    doubles = {"right": "x + x", "at-5": "10", "at-6": "12", "never": "0", "but-7": "x % 7 * 2"}
    for student, value in doubles.items():
        room.hand_in(student, builds_on.format(value))
    room.hand_in("half", HALF_RIGHT)
    room.grade()

    def stored():
        with room.book() as book:
            return [book.result(entry.attempt.id) for entry in book.entries()]

    edits = [("double", "(5)", "(6)"), ("square", "(5)", "(7)"), ("double", "(6)", "(5)")]
    for question, old, new in [*edits, ("double", "share(1)", "share(2)")]:
        room.edit(f"tests/sums/test_{question}.py", old, new)
        room.run("regrade", "out")
        after_the_edit = stored()
        room.run("regrade", "out", "--all")
        assert after_the_edit == stored()


def test_a_pass_before_and_after_an_edit_leaves_the_other_questions_alone(room):
    room.hand_in("s", RIGHT)
    room.grade()
    with room.book() as book:
        first = book.result(1)
        marked = replace(first.questions[0], retried_with=("kept",))
        book.save(
            book.setup, 1, None, replace(first, questions=(marked, first.questions[1])), False
        )
    room.edit(SQUARE, "(5)", "(6)")
    room.run("regrade", "out")
    assert (room.rows()["s"]["status"], "working <code>kept" in room.page("s")) == ("graded", True)
    room.run("regrade", "out", "--all")
    assert "kept" not in room.page("s")
