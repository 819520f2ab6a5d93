"""Every case starts from the state that the cells left, whatever ran before it."""

import pytest

from autograder.results import Outcome
from tests.engine.doors import BIN, run, save
from tests.engine.grading.scores import losses
from tests.engine.grading.stateful import STATEFUL
from tests.engine.sandbox.courses import RIGHT, code, small_course

MOMENTUM = """
velocity = {}

def train_step(model, x, y, learning_rate):
    loss, _, gradient = softmax_cross_entropy(model.forward(x), y)
    for layer in reversed(model.layers):
        gradient = layer.backward(gradient)
    for name in ("conv", "dense"):
        layer = getattr(model, name)
        old = velocity.get(name, (0, 0))
        new = velocity[name] = 0.9 * old[0] + layer.d_weights, 0.9 * old[1] + layer.d_bias
        layer.weights = layer.weights - learning_rate * new[0]
        layer.bias = layer.bias - learning_rate * new[1]
    return loss
"""


@pytest.mark.parametrize("means", STATEFUL)
def test_only_a_case_that_makes_three_calls_meets_a_third_call(grader, grade, means):
    relu = next(each for each in grader.exercises if each.question.id == "relu")

    def calls(case):
        return sum(b"forward" in request for request in relu.recording(case).student.requests)

    expected = [max(map(calls, cases)) < 3 for cases in relu.checks.values()]
    checks = grade(extra=STATEFUL[means])["relu"].checks
    assert [check.outcome is Outcome.PASSED for check in checks] == expected
    assert set(expected) == {True, False}


@pytest.mark.parametrize("elsewhere", ["while True: pass", "import os; os._exit(0)", "return 0"])
def test_momentum_costs_the_same_whatever_another_answer_does(grade, elsewhere):
    alone = grade(MOMENTUM)
    both = grade(
        MOMENTUM, extra=f"def backward(self, d):\n {elsewhere}\nAvgPool2D.backward = backward"
    )
    assert losses(both) == {"training", "avgpool"}
    # It is plain SGD for one step, so it loses the two checks that take a second one.
    assert both["training"].earned == alone["training"].earned == pytest.approx(4 * 0.74)


def test_an_object_that_cannot_be_restored_costs_nothing(grade):
    stubborn = """
class Frozen(list):
    __slots__ = ()
    def clear(self): raise TypeError
    def __getattr__(self, name): raise KeyError(name)
SIZES, ONE = Frozen([1]), np.broadcast_to(1, 2)
def softmax(logits, right=softmax): return right(logits) * SIZES[0] * ONE[0]
"""
    assert losses(grade(extra=stubborn)) == set()


def test_pytest_on_one_case_and_on_all_agree(tmp_path):
    course = small_course(tmp_path / "course")
    once = "used = []\ndef find_spikes(r, limit, right=find_spikes):\n"
    once += "    used.append(r)\n    return right(r, limit) if len(used) < 3 else None"
    notebook = save(tmp_path / "a.ipynb", code(RIGHT, once))
    run(BIN / "pytest", "tests/smooth", "--submission", notebook, cwd=course)
