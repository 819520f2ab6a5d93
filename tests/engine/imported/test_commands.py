"""From a course's present folder to grades.csv, in one command."""

import json
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from tests.engine.doors import BIN, autograder, grades, run
from tests.engine.imported.courses import MASTER, answer, bundle, check, code, ok_file, write
from tests.engine.imported.courses import with_edits as edited
from tests.engine.sandbox.courses import results

FIRST = [answer("a", "x = 1"), check("one", "assert x == 1")]
SECOND = [answer("a", "y = 2"), check("two", "assert y == 2", points=2)]


@pytest.fixture(scope="module")
def assigned(tmp_path_factory):
    """A master, what `otter assign` makes of it, and two submissions."""
    folder = tmp_path_factory.mktemp("assigned")
    write(folder / "lab.ipynb", MASTER)
    (folder / "numbers.txt").write_text("1\n2\n3\n")
    run(BIN / "otter", "assign", "--no-run-tests", "lab.ipynb", "dist", cwd=folder)
    blank = nbformat.read(folder / "dist/student/lab.ipynb", 4).cells
    essay = ("_Type your answer here, replacing this text._", "For fun.")
    write(folder / "class/ada.ipynb", edited(blank, ("total = ...", "total = 6"), essay))
    write(folder / "class/bob.ipynb", edited(blank, ("total = ...", "total = 5")))
    return folder


@pytest.mark.parametrize(
    ("course", "expected"),
    [
        ("lab.ipynb", ["4", "2"]),
        ("dist/autograder/*.zip", ["4", "2"]),
        ("dist/student/lab.ipynb", ["4", "4"]),  # it has the public tests alone
    ],
)
def test_each_of_otters_forms(assigned, tmp_path, course, expected):
    (course,) = assigned.glob(course)
    for _ in range(2):
        said = autograder("grade", assigned / "class", "-o", tmp_path, "--course", course).stdout
    assert "0 done now, 2 unchanged" in said
    assert [row["q1"] for row in grades(tmp_path).values()] == expected


def test_a_masters_manual_question_goes_to_review(assigned, tmp_path):
    autograder("grade", assigned / "class", "-o", tmp_path, "--course", assigned / "lab.ipynb")
    assert [result.answers for result in results(tmp_path).values()] == [
        {"q2": "For fun."},
        {"q2": ""},
    ]


def test_verify(assigned):
    said = autograder("verify", "--course", assigned / "lab.ipynb").stdout
    assert "2 of 2 tests are judged outside" in said
    assert "The solution passes every test" in said and "The blank earns nothing" in said


@pytest.fixture
def term(tmp_path):
    """nbgrader's course folder, with two assignments."""
    for path, cells in {
        "source/ps1/first.ipynb": FIRST,
        "source/ps1/second.ipynb": SECOND,
        "source/ps2/first.ipynb": SECOND,
        "submitted/ada/ps1/first.ipynb": FIRST,
        "submitted/ada/ps1/second.ipynb": SECOND,
        "submitted/ada/ps2/first.ipynb": [code("x = 0")],
        "submitted/bob/ps1/second.ipynb": SECOND,
        "submitted/cat/ps2/first.ipynb": SECOND,
    }.items():
        write(tmp_path / path, cells)
    (tmp_path / "submitted/ada/ps1/timestamp.txt").write_text("2027-01-03 10:00:00.1 UTC")
    (tmp_path / "submitted/bob/ps1/timestamp.txt").write_text("2027-01-01 10:00:00.1 UTC")
    return tmp_path


def column(out, name):
    return {student: row[name] for student, row in grades(out).items()}


def test_a_course_folder_with_lateness_and_a_regrade(term):
    policy = {"due": "2027-01-02 12:00", "timezone": "UTC", "late_percent": 50}
    (term / "autograder.json").write_text(json.dumps({"policies": {"ps1": policy}}))
    autograder("grade", "submitted", "-o", "out", "--course", ".", "--assignment", "ps1", cwd=term)
    assert column(term / "out", "final") == {"ada": "1.5", "bob": "2"}
    write(term / "source/ps1/second.ipynb", [SECOND[0], check("two", "assert y == 2", points=4)])
    autograder("regrade", term / "out")
    assert column(term / "out", "second.two") == {"ada": "4", "bob": "4"}


def test_one_notebook_of_an_assignment(term):
    autograder("grade", "submitted", "-o", "out", "--course", "source/ps1/first.ipynb", cwd=term)
    assert column(term / "out", "status") == {"ada": "graded", "bob": "unreadable"}
    assert grades(term / "out")["ada"]["total"] == "1"


def test_verify_fails_when_the_solution_does(term):
    path = write(term / "source/ps3/a.ipynb", [FIRST[0], check("one", "assert x == 3")])
    assert "The solution fails one" in autograder("verify", "--course", path, status=1).stdout


def r_bundle(folder):
    return bundle(folder / "a.zip", {"q1.R": "test = list()"})


def empty_zip(folder):
    zipfile.ZipFile(folder / "a.zip", "w").close()
    return folder / "a.zip"


ONE_TEST = {"q.py": ok_file("q", ">>> x\n1")}
REFUSED = {
    "tests in R": r_bundle,
    "holds no tests": empty_zip,
    "is in R": lambda folder: write(folder / "a.ipynb", FIRST, language="R"),
    "`plugins`": lambda folder: bundle(folder / "a.zip", ONE_TEST, {"plugins": ["a.B"]}),
    "`grade_from_log`": lambda folder: bundle(folder / "a.zip", ONE_TEST, {"grade_from_log": True}),
    "shell command": lambda folder: write(folder / "a.ipynb", [check("one", "x = !ls")]),
    "AUTOTEST": lambda folder: write(folder / "a.ipynb", [check("one", "### AUTOTEST x")]),
    "imports absent_package": lambda folder: write(
        folder / "a.ipynb", [check("one", "import absent_package\nassert x")]
    ),
    "old format": lambda folder: write(
        folder / "a.ipynb", [new_markdown_cell("Add.\n```\nBEGIN QUESTION\nname: q1\n```")]
    ),
    "SyntaxError": lambda folder: bundle(folder / "a.zip", {"q.py": "test = {"}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_honoured_is_named(tmp_path, cause):
    (folder := tmp_path / "course").mkdir()
    work, course = write(tmp_path / "ada.ipynb", FIRST), REFUSED[cause](folder)
    done = autograder("grade", work, "-o", tmp_path / "out", "--course", course, status=2)
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_only_the_files_that_a_lone_notebook_mentions_reach_its_sandbox(tmp_path):
    cells = [answer("a", "import tools\nx = tools.read()"), check("one", "assert x == '1'")]
    write(tmp_path / "lab.ipynb", cells)
    (tmp_path / "tools.py").write_text("def read():\n    return open('data.txt').read()")
    (tmp_path / "data.txt").write_text("1")
    (tmp_path / "roster.csv").write_text("id\nada\n")
    write(
        tmp_path / "class/ada.ipynb",
        [*cells, code("import os\nraise OSError(sorted(os.listdir()))")],
    )
    for _ in range(2):
        said = autograder(
            "grade", "class", "-o", "out", "--course", "lab.ipynb", cwd=tmp_path
        ).stdout
    assert "0 done now, 1 unchanged" in said
    assert grades(tmp_path / "out")["ada"]["one"] == "1"
    assert (
        results(tmp_path / "out")["ada"].problems[0].message == "OSError: ['data.txt', 'tools.py']"
    )


def test_a_module_that_students_hand_in(tmp_path):
    tests = {"q.py": ok_file("q", ">>> import homework\n>>> homework.x\n1")}
    course = bundle(tmp_path / "a.zip", tests, files={"homework.py": "x = None"})
    (tmp_path / "autograder.json").write_text('{"student_files": ["homework.py"]}')
    write(tmp_path / "class/ada/lab.ipynb", [code("import homework")])
    write(tmp_path / "class/bob/lab.ipynb", [code("import homework")])
    (tmp_path / "class/ada/homework.py").write_text("x = 1")
    autograder("grade", tmp_path / "class", "-o", tmp_path / "out", "--course", course)
    assert column(tmp_path / "out", "q") == {"ada": "1", "bob": "0"}


def test_a_given_import_of_a_students_module_gives_the_students(tmp_path):
    cells = [code("from homework import x"), check("one", "assert x == 1")]
    course = write(tmp_path / "source/ps/lab.ipynb", cells)
    course.with_name("homework.py").write_text("x = 0")
    (tmp_path / "autograder.json").write_text('{"student_files": ["homework.py"]}')
    write(tmp_path / "submitted/ada/ps/lab.ipynb", cells).with_name("homework.py").write_text(
        "x = 1"
    )
    autograder("grade", "submitted", "-o", "out", "--course", ".", cwd=tmp_path)
    assert column(tmp_path / "out", "one") == {"ada": "1"}
