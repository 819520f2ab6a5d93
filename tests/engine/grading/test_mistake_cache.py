import mmap
import multiprocessing

import numpy as np

from autograder.checks.failure import Evidence
from autograder.grading.mistake_cache import SHARED_BYTES, MistakeCache
from autograder.results import Outcome

CASES = [str(number) for number in range(3000)]  # so many that hundreds share a slot


def evidence(case_id):
    """None, or up to 5 KB, which is more than a slot holds."""
    number = int(case_id)
    values = np.full(number % 600, number)
    return Evidence.of_array(Outcome.WRONG_VALUE, "x", values, 0.5) if number % 7 else None


def test_what_forked_workers_work_out_reaches_the_others_whole():
    shared = mmap.mmap(-1, SHARED_BYTES)

    def work(cases):
        cache = MistakeCache(shared, "mistake", evidence)
        assert [cache[case] for case in cases] == list(map(evidence, cases))

    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=work, args=[cases]) for cases in (CASES, CASES[::-1])]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0]
    work(CASES)


def test_a_mistake_is_run_once_and_kept_apart_from_others():
    shared = mmap.mmap(-1, SHARED_BYTES)
    assert MistakeCache(shared, "mistake", evidence)["1"] == evidence("1")
    assert MistakeCache(shared, "mistake", lambda case: None)["1"] == evidence("1")
    assert MistakeCache(shared, "another", lambda case: None)["1"] is None
