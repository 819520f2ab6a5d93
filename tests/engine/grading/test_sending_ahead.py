"""Sending requests ahead changes no verdict, and shows a sandbox no expected value."""

from dataclasses import replace

import pytest

from autograder.checks.suite import Attempt
from autograder.course.mistakes import Variant, read_mistakes, read_styles
from autograder.grading.reference import Reference
from autograder.grading.session import open_grader
from autograder.results import Status
from autograder.work import Cell, Work
from examples.synthetic import filled

CHECK = '''

@pytest.mark.share(1)
@pytest.mark.hidden
def test_extra(student, reference, rng):
    """An extra check."""
    x = rng.normal(size=9)
    got, expected = student.moving_average(x), reference.moving_average(x)
    expect_close(got, expected)
    {then}
'''


def add_check(course, then):
    with (course.checks / "test_moving_average.py").open("a") as file:
        file.write(CHECK.format(then=then))


@pytest.mark.parametrize(
    ("then", "ahead"),
    [
        ("student.moving_average(x * 2)", True),
        ("student.moving_average(got)", False),
        ("student.moving_average(expected - 1)", False),
        ("student.moving_average(x, 1 + int(abs(expected).sum() * 1000) % 7)", False),
    ],
)
def test_a_request_built_from_a_reply_is_not_sent_ahead(course, then, ahead):
    add_check(course, then)
    exercise = Reference(course.load()).prepare()[0]
    assert (exercise.script(exercise.cases[-1]) is not None) is ahead


def test_a_reference_call_that_depends_on_the_student_is_our_fault_not_theirs(course):
    add_check(course, "reference.moving_average(got)")
    assignment = course.load()
    nearly = "def moving_average(r, window=3):\n    return moving_average.exact(r, window) + 1e-9"
    source = f"exact = moving_average\n{nearly}\nmoving_average.exact = exact"
    with open_grader(assignment, trust=False) as grader:
        cells = filled(assignment)
        result = grader.grade(Work("a.ipynb", (*cells, Cell("code", source))))
    assert result.status is Status.GRADER_ERROR
    assert "test_moving_average.py" in result.cause


@pytest.mark.filterwarnings("ignore")  # some mistakes overflow, and one style warns
def test_verdicts_are_those_of_a_run_step_by_step(cnn):
    reference = Reference(cnn)
    styles = read_styles(cnn)[::3]
    compared = 0
    for exercise in reference.prepare():
        if any(check.timed for check in exercise.checks):
            continue
        stepwise = replace(exercise, script=lambda case: None)
        for variant in [*styles, *read_mistakes(cnn, exercise.question)]:
            both = [Attempt(e).run(reference.link(variant), e.cases) for e in (exercise, stepwise)]
            first, second = ([v.outcome for v in each.verdicts.values()] for each in both)
            assert first == second, variant.where
            compared += len(first)
    assert compared > 1000


def test_hidden_inputs_follow_the_seed_but_not_from_the_seed_alone(course):
    """A student's code is seeded with it, and so can read it."""

    def inputs():
        cases = Reference(course.load()).exercises[1].cases
        return {case.check.hidden: case.seed.entropy for case in cases}

    first = inputs()
    assert inputs() == first
    course.configure(seed=1)
    second = inputs()
    course.edit(course.checks / "test_spikes.py", "long, noisy", "noisy")
    assert len({each[True] for each in (first, second, inputs())}) == 3
    assert len({each[False] for each in (first, second, inputs())}) == 1


@pytest.mark.parametrize(
    ("then", "sealed"),
    [
        ("pass", True),
        ("assert got.min() > -99", False),
        ("assert not isinstance(got, list)", False),
        ("assert repr(got)", False),
        ("np.asarray(got)", False),
        ("expect_close(student.moving_average(x), got, tolerance=0)", False),
        ("try: len(got) + got\n    except ValueError: pass", False),
    ],
)
def test_a_check_that_looks_at_a_result_is_always_run(course, then, sealed):
    add_check(course, then)
    exercise = Reference(course.load()).prepare()[0]
    assert (exercise.script(exercise.cases[-1]).sealed() is not None) is sealed


@pytest.mark.parametrize(
    ("result", "passes"),
    [
        ("right + 1e-6", True),
        ("right.astype('f4')", True),
        ("right + 1e-3", False),
        ("right * np.nan", False),
        ("right[None]", False),
        ("(r.sort(), right + 1e-6)[1]", False),
    ],
)
def test_the_short_way_keeps_the_checks_tolerance(course, result, passes):
    reference = Reference(course.load())
    exercise = reference.prepare()[0]
    case = next(case for case in exercise.cases if "test_windows[2]" in case.id)
    assert exercise.script(case).sealed() is not None
    source = f"def moving_average(r, w, f=moving_average):\n right = f(r, w)\n return {result}"
    assert Attempt(exercise).run(reference.link(Variant("", source)), [case]).passed is passes
