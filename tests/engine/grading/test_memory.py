import gc
import tracemalloc

from autograder.checks.attempt import Attempt
from autograder.grading.reference import Reference


def test_a_cases_arrays_are_freed_without_a_collection(cnn):
    """The command line makes collections rare, so a worker would otherwise keep 100 MB of them."""
    reference = Reference(cnn)
    exercise = next(each for each in reference.exercises if each.question.id == "vectorized")
    link, case = reference.link(), exercise.cases[0]
    Attempt(exercise).run(link, [case])
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(20):
            Attempt(exercise).run(link, [case])
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert kept < 2_000_000  # each run handles 0.4 MB
