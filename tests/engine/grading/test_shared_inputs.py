"""Checks that ask the same of a student share one run of it, and are still judged apart."""

import pytest

from autograder.checks.attempt import Attempt
from autograder.course.mistakes import Variant
from autograder.grading.reference import Reference

CHECKS = '''

@pytest.mark.share(1)
@pytest.mark.inputs("{first}")
def test_start(student, reference, rng):
    """The start is right."""
    x = rng.normal(size=77)
    expect_close(student.moving_average(x)[0], reference.moving_average(x)[0])


@pytest.mark.share(1)
@pytest.mark.inputs("{second}")
def test_end(student, reference, rng):
    """The end is right."""
    x = rng.normal(size=77)
    expect_close(student.moving_average(x)[-1], reference.moving_average(x)[-1])
'''
WRONG_AT_THE_END = """
import sys
def moving_average(r, window=3, right=moving_average):
    sys.stderr.write(f"{len(r)} ")
    return np.append(right(r, window)[:-1], 9)
"""


def add_checks(course, first, second):
    with (course.checks / "test_moving_average.py").open("a") as file:
        file.write(CHECKS.format(first=first, second=second))


def passes(exercise, link, *names):
    cases = [case for case in exercise.cases if case.id.partition("::")[2] in names]
    verdicts = Attempt(exercise).run(link, cases).verdicts
    return [verdicts[case].passed for case in cases]


@pytest.mark.parametrize(("second", "calls"), [("long", 1), ("another", 2)])
def test_one_call_serves_the_checks_that_share_its_inputs(course, capsys, second, calls):
    add_checks(course, "long", second)
    reference = Reference(course.load())
    link = reference.link(Variant("", WRONG_AT_THE_END))
    assert passes(reference.prepare()[0], link, "test_start", "test_end") == [True, False]
    assert capsys.readouterr().err.split() == ["77"] * calls


def test_a_hidden_check_never_shares_a_public_ones_inputs(course):
    add_checks(course, "long", "long")
    course.edit(
        course.checks / "test_moving_average.py",
        "def test_end",
        "@pytest.mark.hidden\ndef test_end",
    )
    seeds = {c.check.name: c.seed.entropy for c in Reference(course.load()).exercises[0].cases}
    assert seeds["test_start"] != seeds["test_end"]


def test_a_missing_attribute_costs_only_the_check_that_reads_it(cnn):
    reference = Reference(cnn)
    exercise = next(e for e in reference.prepare() if e.question.id == "conv2d_backward")
    source = (
        "def backward(self, d, right=Conv2D.backward):\n"
        "    return (right(self, d), delattr(self, 'd_weights'))[0]\n"
        "Conv2D.backward = backward"
    )
    names = "test_d_input", *(f"test_parameter_gradients[{n}]" for n in ("d_weights", "d_bias"))
    assert passes(exercise, reference.link(Variant("", source)), *names) == [True, False, True]


def test_a_method_in_the_place_of_a_value_is_not_waved_through(cnn):
    reference = Reference(cnn)
    exercise = next(e for e in reference.prepare() if e.question.id == "dense")
    helper = "Dense.describe = lambda self: 'a layer'"
    method = "Dense.parameter_count = lambda self: 15"
    for source, right in [(helper, True), (method, False)]:
        assert passes(exercise, reference.link(Variant("", source)), "test_parameter_count") == [
            right
        ]
