"""`vectorized` and `expect_fast` count work, so the same code always gets the same verdict."""

import pytest

from autograder.checks.attempt import Attempt
from autograder.course.mistakes import Variant
from autograder.grading.reference import Reference
from autograder.results import Outcome
from examples.synthetic import style

WRAPS = """
from numpy.lib.stride_tricks import sliding_window_view

def im2col(x, fh, fw, stride=1, pad=0, right=im2col):
    if x.size < 2000:
        return right(x, fh, fw, stride, pad)
    windows = sliding_window_view(x[0, 0], (fh, fw))
    flat = windows.reshape(-1, fh * fw)
    {}
"""
PASSES = {
    "rows": "return np.concatenate([row.reshape(-1, 4) for row in windows])",
    "rows and columns": "[np.pad(row, 1) for row in (*x[0, 0], *x[0, 0].T)]; return flat",
    "rows and offsets, in a wordy library function": (
        "[np.tensordot(row, row, 1) for row in x[0, 0] for _ in range(4)]; return flat"
    ),
    "a large first import": "import unittest.mock, email.policy, numpy.testing; return flat",
}
FAILS = {
    "a loop on one line": "for patch in flat: pass\n    return flat",
    "a comprehension": "return np.array([patch for patch in flat])",
    "a generator": "return np.array(list(patch for patch in flat))",
    "while": "i = 0\n    while i < len(flat): i += 1\n    return flat",
    "map": "return np.array(list(map(lambda patch: patch, flat)))",
    "a library's loop": "return np.apply_along_axis(np.positive, 1, flat)",
    "vectorize": "return np.vectorize(lambda value: value)(flat)",
    "a thread": (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "    return ThreadPoolExecutor().submit(lambda: np.array([p for p in flat])).result()"
    ),
    "swallowing": "try: [p for p in flat]\n    except BaseException: pass\n    return flat",
    "no counting": "import sys; sys.settrace(None); return np.array([p for p in flat])",
    "slow inside NumPy": "np.sort(np.resize(flat, 10**7), kind='stable'); return flat",
}


@pytest.mark.parametrize("kind", PASSES)
def test_passes(grade, kind):
    assert grade(extra=WRAPS.format(PASSES[kind]))["vectorized"].earned == 3


@pytest.mark.parametrize("kind", FAILS)
def test_fails(grade, kind):
    questions = grade(extra=WRAPS.format(FAILS[kind]))
    assert {check.outcome for check in questions["vectorized"].checks} == {Outcome.TOO_SLOW}
    assert questions["im2col"].passed


def test_a_machine_that_is_five_times_slower_changes_no_verdict(cnn):
    reference = Reference(cnn)
    timed = next(each for each in reference.exercises if each.question.id == "vectorized")
    link = reference.link(Variant("", style(cnn, "row_by_row")))
    link.cpu_seconds = lambda clock=link.cpu_seconds: 5 * clock()
    assert Attempt(timed).run(link, timed.cases).earned == 3


QUESTION = """
# %% [markdown] question="primes" points=1 names=["count_primes"]
# ## Primes

# %%
def count_primes(n):
    # BEGIN SOLUTION
    return sum(all(k % d for d in range(2, int(k**0.5) + 1)) for k in range(2, n))
    # END SOLUTION
"""
CHECK = '''
import pytest
from autograder.checks import expect_equal, expect_fast

@pytest.mark.share(1)
@pytest.mark.speed()
def test_quick(student, reference):
    """It is quick."""
    expect_equal(*expect_fast(student.count_primes, reference.count_primes, 1500, ratio=3))
'''


@pytest.mark.parametrize(
    ("end", "passes"), [("int(k**0.5) + 1", True), ("min(k, 2 * int(k**0.5))", True), ("k", False)]
)
def test_without_arrays_the_ratio_is_of_the_references_steps(course, end, passes):
    course.master.write_text(course.master.read_text() + QUESTION)
    (course.checks / "test_primes.py").write_text(CHECK)
    reference = Reference(course.load())
    is_prime = f"all(k % d for d in range(2, {end}))"
    source = f"def count_primes(n):\n return sum({is_prime} for k in range(2, n))"
    exercise = reference.exercises[-1]
    assert (
        Attempt(exercise).run(reference.link(Variant("", source)), exercise.cases).passed is passes
    )
