"""Answers that are variables: one mistake costs once, wherever it stands in a chain."""

import struct

import pytest

from autograder.errors import UserError
from autograder.work import Cell
from tests.engine.doors import autograder
from tests.engine.subjects.lab import (
    Lab,
    check,
    given,
    lost,
    question,
    said,
    same,
    self_check,
    solution,
)

CHAIN = [
    question("a", "a", "a = 1000  # SOLUTION"),
    question("b", "b", "b = a + 500  # SOLUTION", "twice = b * 2"),
    question("c", "c", "c = twice + 1  # SOLUTION"),
    question("f", "f", "def f(x):\n    return x + c  # SOLUTION"),
]
TABLES = [
    given("import pandas as pd\ndf = pd.read_csv('data.csv')"),
    question("drop", "df", solution("df.dropna(inplace=True)")),
    question("sort", "df", solution("df.sort_values('n', inplace=True)"), "df = df.head(2)"),
    question("sum", "total", "total = df['n'].sum()  # SOLUTION"),
    question("half", "half", "half = total / len(df)  # SOLUTION"),
]


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    checks = {name: same(name) for name in "abc"} | {"f": same("f(1)")}
    lab = Lab(tmp_path_factory.mktemp("chain") / "course", CHAIN, checks)
    with lab.grading() as grade:
        yield lab, grade


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    checks = {"drop": same("df"), "sort": same("df"), "sum": same("total"), "half": same("half")}
    data = {"data.csv": "n,s\n9,a\n5,\n4,b\n1,c\n"}
    lab = Lab(
        tmp_path_factory.mktemp("tables") / "course", TABLES, checks, data, packages=["pandas"]
    )
    with lab.grading() as grade:
        yield lab, grade


@pytest.mark.parametrize(
    ("edits", "losses"),
    [
        ([], []),
        ([("a + 500", "a - 500")], ["b"]),
        ([("a + 500", "...")], ["b"]),
        ([("a + 500", "a +")], ["b"]),
        ([("b = a + 500", "")], ["b"]),
        ([("a = 1000", "a = 1")], ["a"]),
        ([("a = 1000", "a = 1"), ("twice + 1", "twice")], ["a", "c"]),
        ([("a + 500", "a"), ("twice + 1", "...")], ["b", "c"]),
        ([("a + 500", "a"), ("x + c", "x - c")], ["b", "f"]),
        ([("a + 500", "a\nc = b * 2 + 1"), ("c = twice + 1", "")], ["b"]),
    ],
)
@pytest.mark.parametrize("shape", ["notebook", "code alone", "no checks either"])
def test_a_wrong_link_costs_itself(chain, edits, losses, shape):
    lab, grade = chain
    cells = lab.solved(*edits)
    if shape != "notebook":
        cells = [cell for cell in cells if cell.kind == "code"]
    if shape == "no checks either":
        cells = [cell for cell in cells if "grader" not in cell.source]
    result = grade(cells)
    assert lost(result) == losses
    assert result.attention == ()


def test_an_answer_that_is_given_again_lower_down_stands(chain):
    lab, grade = chain
    assert lost(grade([*lab.solved(("a = 1000", "a = 1")), Cell("code", "a = 1000")])) == ["b"]


def test_a_later_question_may_change_an_earlier_answer(chain):
    lab, grade = chain
    assert lost(grade(lab.solved(("b = a + 500", "a += 500\nb = a")))) == []


@pytest.mark.parametrize(
    ("edits", "losses"),
    [
        ([], []),
        ([("df.dropna(inplace=True)", "df.dropna()")], ["drop"]),
        ([("df.dropna(inplace=True)", "df = df.dropna(inplace=True)")], ["drop"]),
        ([("df.dropna(inplace=True)", "df = df[df.s.notna()].reset_index(drop=True)")], []),
        ([("'n', inplace", "'s', inplace")], ["sort"]),
        ([("'n', inplace", "'s', inplace"), (".sum()", ".max()")], ["sort", "sum"]),
        ([('grader.check("drop")', "")], []),
    ],
)
def test_a_table_that_is_changed_in_place(tables, edits, losses):
    lab, grade = tables
    assert lost(grade(lab.solved(*edits))) == losses


def test_a_wrong_table_is_told_by_row_and_column(tables):
    lab, grade = tables
    result = grade(lab.solved(("'n', inplace", "'s', inplace")))
    assert "in row 0, column 'n', you have 9, expected 1" in said(result, "sort")


def test_staff_are_told_when_a_reused_name_has_lost_its_place(tables):
    lab, grade = tables
    result = grade([c for c in lab.solved() if c.kind == "code" and "grader" not in c.source])
    assert "drop has lost both its heading and its check cell" in result.attention[0]


def test_verify_and_build_work_from_any_folder_and_leave_nothing_there(tables, tmp_path):
    for command in ("verify", "build"):
        autograder(command, "--course", tables[0].root, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["dist"]


def test_a_star_import(tmp_path):
    parts = [
        given("from statistics import *"),
        question("m", "m", "m = mean([1, 2, 6])  # SOLUTION"),
        question("f", "f", "def f(x):\n    return median(x)  # SOLUTION"),
        question("g", "g", "def g(x):\n    return f(x) + 1  # SOLUTION"),
        question("n", "n", "n = g([m, m])  # SOLUTION"),
    ]
    checks = {"m": same("m"), "n": same("n"), "f": same("f([1, 2, 9])"), "g": same("g([1, 2, 9])")}
    lab = Lab(tmp_path / "course", parts, checks)
    with lab.grading() as grade:
        assert lost(grade(lab.solved(("mean(", "max(")))) == ["m"]
        assert lost(grade(lab.solved(("median(x)", "max(x) + 1")))) == ["f"]


def test_a_seed_lasts_from_cell_to_cell(tmp_path):
    parts = [
        given("import numpy as np\nnp.random.seed(42)"),
        question("x", "x", "x = np.random.normal(size=3)  # SOLUTION"),
        question("y", "y", "y = np.random.normal(size=3)  # SOLUTION"),
    ]
    lab = Lab(tmp_path / "course", parts, {"x": same("x"), "y": same("y")})
    with lab.grading() as grade:
        assert lost(grade(lab.solved())) == []
        assert lost(grade(lab.solved(("x = np.random.normal(size=3)", "x = [0, 0]")))) == ["x"]


def test_without_a_seed_two_cells_draw_different_numbers(tmp_path):
    draws = "x = np.random.random(9999)", "y = np.random.random(9999)"
    estimate = "pi = 4 * np.mean(x**2 + y**2 < 1)  # SOLUTION"
    parts = [given("import numpy as np"), question("pi", "pi", *draws, estimate)]
    lab = Lab(tmp_path / "course", parts, {"pi": check("assert abs(student.pi - math.pi) < 0.1")})
    with lab.grading() as grade:
        assert lost(grade(lab.solved())) == []


def test_an_answer_that_no_student_could_repeat_is_refused(tmp_path):
    parts = [question("x", "x", "import random\nx = random.random()  # SOLUTION")]
    lab = Lab(tmp_path / "course", parts, {"x": same("x")})
    with pytest.raises(UserError, match="the reference fails"), lab.grading():
        pass


def test_a_secret_number_is_checked_in_public_and_is_not_in_the_handout(tmp_path):
    parts = [question("root", "root", "root = 1234567 ** 0.5  # SOLUTION")]
    lab = Lab(
        tmp_path / "course", parts, {"root": check("expect_secret(student, reference, 'root')")}
    )
    desk = lab.hand_out()
    assert "✓ root" in self_check(desk, lab.solved(("1234567 ** 0.5", "1111.2")))
    told = self_check(desk, lab.solved(("1234567 ** 0.5", "1112")), status=1)
    assert "`root` is 1112, which is not right to 4 digits" in told
    recorded = (desk / "selfcheck/recorded.msgpack").read_bytes()
    for form in (b"1111.1", b"1.111e", *(struct.pack(f"{o}d", 1234567**0.5) for o in "<>")):
        assert form not in recorded


def test_a_public_comparison_with_a_graded_value_is_refused(tmp_path):
    parts = [question("n", "n", "n = 6 * 7  # SOLUTION")]
    lab = Lab(tmp_path / "course", parts, {"n": check("assert student.n == reference.n")})
    assert "use `expect_secret`" in autograder("build", "--course", lab.root, status=2).stderr


@pytest.mark.parametrize(
    ("rule", "losses", "is_flagged"),
    [("each", ["p"], False), ("largest", [], False), (None, ["p"], True)],
)
def test_a_course_that_names_no_tolerance_is_told_when_it_matters(
    tmp_path, rule, losses, is_flagged
):
    parts = [question("p", "p", "p = 7e-6  # SOLUTION")]
    lab = Lab(tmp_path / "course", parts, {"p": same("p")}, tolerance=rule)
    with lab.grading() as grade:
        result = grade(lab.solved(("7e-6", "0")))
        assert grade(lab.solved(("7e-6", "1"))).attention == ()
    assert lost(result) == losses
    assert any('"tolerance": "largest"' in line for line in result.attention) is is_flagged


def test_a_replaced_class_keeps_its_own_way_to_find_attributes(tmp_path):
    code = "class Box:\n    def __getattr__(self, name):\n        return len(name)  # SOLUTION"
    parts = [question("box", "Box", code), question("n", "n", "n = Box().four  # SOLUTION")]
    lab = Lab(tmp_path / "course", parts, {"box": same("Box().four"), "n": same("n")})
    with lab.grading() as grade:
        assert lost(grade(lab.solved(("len(name)", "0")))) == ["box"]
