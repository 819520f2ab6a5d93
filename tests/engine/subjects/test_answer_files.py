"""Answers in modules beside the notebook."""

import sys
import zipfile

import pytest

from autograder.course.ipynb import notebook_bytes
from tests.engine.doors import autograder, grades, run, save
from tests.engine.sandbox.courses import results
from tests.engine.subjects.lab import Lab, check, given, lost, question, same

FILES = {
    "net/__init__.py": "",
    "net/constants.py": "SLOPE = 2\n",
    "net/layers.py": """\
        from .constants import SLOPE


        def scale(x):
            # BEGIN SOLUTION
            return SLOPE * x
            # END SOLUTION


        def shift(x):
            return x + 10  # SOLUTION
        """,
    "net/model.py": """\
        from .layers import *


        class Model:
            def predict(self, x):
                return shift(scale(x))  # SOLUTION
        """,
}
PARTS = [
    given("from net.layers import scale, shift\nfrom net.model import Model"),
    question("scale", "scale"),
    question("shift", "shift"),
    question("model", "Model"),
    question("output", "output", "output = Model().predict(100)  # SOLUTION"),
]
CALLS = {"scale": "scale(3)", "shift": "shift(3)", "model": "Model().predict(3)"}
MISTAKE = """[[mistake]]
id = "adds"
title = "Added"
hint = "This adds the slope."
edits = [["SLOPE * x", "SLOPE + x"]]
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    checks = {q: check(f"expect_equal(student.{c}, reference.{c})") for q, c in CALLS.items()}
    root = tmp_path_factory.mktemp("files") / "course"
    lab = Lab(root, PARTS, checks | {"output": same("output")}, FILES)
    (root / "tests/lab/mistakes").mkdir()
    (root / "tests/lab/mistakes/scale.toml").write_text(MISTAKE)
    return lab


@pytest.fixture(scope="module")
def grade(lab):
    with lab.grading() as grade:
        yield grade


def files(lab, old="", new=""):
    return {file.name: file.solved.replace(old, new) for file in lab.assignment.master.answer_files}


def test_it_verifies(lab):
    assert "1 known mistakes (1 caught by public checks): all as they should be" in lab.verify()


@pytest.mark.parametrize(
    ("old", "new", "losses"),
    [
        ("", "", []),
        ("SLOPE * x", "3 * x", ["scale"]),
        ("SLOPE * x", "SLOPE * (x", ["scale"]),
        ("    return SLOPE * x\n", "", ["scale"]),
        ("def scale", "import absent\ndef scale", []),
        ("shift(scale(x))", "scale(shift(x))", ["model"]),
    ],
)
def test_a_slip_in_a_file_costs_one_answer(lab, grade, old, new, losses):
    assert lost(grade(lab.solved(), files(lab, old, new))) == losses


def test_a_hint_names_the_file(lab, grade):
    result = grade(lab.solved(), files(lab, "x + 10", "x - 10"))
    assert "net/layers.py" in result.questions[1].hint.text


def test_the_sandbox_has_no_solution(lab, grade):
    result = grade(lab.solved(("output =", "print(open('net/layers.py').read())\noutput =")))
    assert "NotImplementedError" in result.output and "SLOPE * x" not in result.output


def test_each_way_of_handing_in(lab, tmp_path):
    notebook = {"lab.ipynb": notebook_bytes(lab.solved())}
    flat = {name.partition("/")[2]: text for name, text in files(lab).items()}
    uploads = {
        "whole": notebook | files(lab) | {"net/constants.py": "SLOPE = 0"},
        "nested": {f"work/{name}": data for name, data in (notebook | files(lab)).items()},
        "flat": notebook | flat,
        "files": files(lab),
        "notebook": notebook,
    }
    (folder := tmp_path / "class").mkdir()
    for student, contents in uploads.items():
        with zipfile.ZipFile(folder / f"{student}.zip", "w") as archive:
            for name, data in contents.items():
                archive.writestr(name, data)
    autograder("grade", folder, "-o", tmp_path / "out", "--course", lab.root)
    rows = grades(tmp_path / "out")
    totals = {student: row["total"] for student, row in rows.items()}
    assert totals == {"whole": "4", "nested": "4", "flat": "4", "files": "3", "notebook": "1"}
    assert "net/layers.py was not handed in." in results(tmp_path / "out")["notebook"].attention


def test_the_handout_has_blanks_and_the_export_has_the_students_files(lab):
    desk = lab.hand_out()
    assert "SLOPE * x" not in (desk / "net/layers.py").read_text()
    for name, text in files(lab).items():
        (desk / name).write_text(text)
    save(desk / "lab.ipynb", lab.solved())
    run(sys.executable, "-m", "selfcheck", "--export", cwd=desk)
    with zipfile.ZipFile(desk / "lab-submission.zip") as archive:
        assert archive.namelist() == ["lab.ipynb", "net/layers.py", "net/model.py"]
