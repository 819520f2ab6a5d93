"""Sending requests ahead changes no verdict, and shows a sandbox no expected value."""

import random
from dataclasses import replace

import msgspec
import pytest

from autograder.checks.attempt import Attempt
from autograder.course.mistakes import Variant, read_mistakes, read_styles
from autograder.grading.grader import WorkGrader
from autograder.grading.reference import Reference
from autograder.grading.session import open_grader
from autograder.results import Status
from autograder.work import Cell, Work
from examples.synthetic import filled, mistakes
from tests.engine.grading.stateful import STATEFUL
from tests.engine.sandbox.courses import code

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
        ("student.moving_average(x, 1 + int(expected.argmax()))", False),
        ("student.moving_average(x, 1 + int(np.argmax(got)))", False),
        ("student.moving_average(x, len(expected))", False),
        ("student.moving_average(np.zeros(expected.shape))", False),
        ("student.moving_average(x, 2 + isinstance(got, list))", False),
        ("student.moving_average(x, 2 if got is not expected and (got > -99).all() else 3)", False),
        ("try: len(got)\n    except Exception: pass\n    student.moving_average(x)", True),
        ("student.moving_average(x)\n    assert got.min() > -99", True),
    ],
)
def test_a_request_built_from_a_reply_is_not_sent_ahead(course, then, ahead):
    add_check(course, then)
    exercise = Reference(course.load()).prepare()[0]
    assert (exercise.recording(exercise.cases[-1]).student is not None) is ahead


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


def step_by_step(exercise):
    def recording(case):
        return msgspec.structs.replace(exercise.recording(case), student=None)

    return replace(exercise, recording=recording)


def test_only_the_timed_checks_of_cnn_wait_for_replies(cnn):
    exercises = Reference(cnn).prepare()
    waiting = {e.question.id for e in exercises for c in e.cases if not e.recording(c).student}
    assert waiting == {"vectorized"}


@pytest.mark.parametrize("seed", range(24))
def test_whole_results_are_those_of_a_run_step_by_step(cnn, grader, seed):
    """Of a style, mistakes, and an answer that remembers. Each of those is tried twice."""
    rng = random.Random(seed)
    sources = [rng.choice(read_styles(cnn)).source, *rng.sample(list(mistakes(cnn).values()), 2)]
    remembers = list(STATEFUL.values())[seed % len(STATEFUL)]
    work = Work("a.ipynb", (*filled(cnn, *sources), *code(remembers)))
    stepwise = WorkGrader(cnn, list(map(step_by_step, grader.exercises)), grader.launcher)
    result = grader.grade(work)
    assert result.status is Status.GRADED
    assert msgspec.json.encode(result) == msgspec.json.encode(stepwise.grade(work))


@pytest.mark.filterwarnings("ignore")  # some mistakes overflow, and one style warns
def test_verdicts_are_those_of_a_run_step_by_step(cnn):
    reference = Reference(cnn)
    styles = read_styles(cnn)[::3]
    compared = 0
    for exercise in reference.prepare():
        if any(check.timed for check in exercise.checks):
            continue
        stepwise = step_by_step(exercise)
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
    course.edit(course.checks / "test_spikes.py", "0.8", "0.9")
    assert len({each[True] for each in (first, second, inputs())}) == 3
    assert len({each[False] for each in (first, second, inputs())}) == 1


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
def test_a_reply_fetched_ahead_is_held_to_the_checks_tolerance(course, result, passes):
    reference = Reference(course.load())
    exercise = reference.prepare()[0]
    case = next(case for case in exercise.cases if "test_windows[2]" in case.id)
    assert exercise.recording(case).student
    source = f"def moving_average(r, w, f=moving_average):\n right = f(r, w)\n return {result}"
    assert Attempt(exercise).run(reference.link(Variant("", source)), [case]).passed is passes
