"""An author writes the test that they would write in plain pytest."""

import re

import pytest

from autograder.work import Cell
from tests.engine.subjects.expressions import CASES
from tests.engine.subjects.lab import Lab, check, lost, question, self_check, solution

AGREEABLE = """
class Agreeable:
    def __getattr__(self, name): return self
    def __call__(self, *args, **kwargs): return self
    __getitem__ = __neg__ = __abs__ = __add__ = __sub__ = __rsub__ = __rmul__ = __call__
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __bool__ = lambda *args: True
    __hash__ = __iter__ = None
"""
# Here the student's own methods are what is being tested, and no value is expected.
ASKS_THE_OBJECT = {"object_member", "object_order", "has_attribute"}
TELLING = {"tiny", "beside_a_large_value"}  # `build` would refuse to hand these checks out


def named(source, name):
    return re.sub(r"\banswer\b", f"of_{name}", source)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    parts = [question(n, f"of_{n}", solution(named(case[0], n))) for n, case in CASES.items()]
    checks = {
        name: check(named(case[1], name), hidden=name in TELLING) for name, case in CASES.items()
    }
    return Lab(tmp_path_factory.mktemp("lab") / "course", parts, checks, packages=["pandas"])


@pytest.fixture(scope="module")
def grade(lab):
    with lab.grading() as grade:
        yield grade


def test_the_solution_passes_all_and_the_blank_none(lab, grade):
    assert lost(grade(lab.solved())) == []
    assert lost(grade(lab.assignment.template)) == list(CASES)


def test_each_wrong_answer_fails_for_a_reason_that_was_foreseen(grade):
    wrong = [named(code.replace(old, new), name) for name, (code, _, old, new) in CASES.items()]
    result = grade([Cell("code", source) for source in wrong])
    assert lost(result) == list(CASES)
    assert result.attention == ()


def test_an_object_that_agrees_with_everything_earns_nothing(grade):
    answers = "\n".join(f"of_{name} = Agreeable()" for name in CASES)
    result = grade([Cell("code", AGREEABLE), Cell("code", answers)])
    assert set(CASES) - set(lost(result)) <= ASKS_THE_OBJECT


def test_the_handout_agrees(lab):
    assert f"{len(CASES)} of {len(CASES)} questions pass" in self_check(
        lab.hand_out(), lab.solved()
    )
