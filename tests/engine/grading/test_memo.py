import multiprocessing
from contextlib import closing

import numpy as np

from autograder.checks.case import PASSED, Verdict
from autograder.checks.failure import Evidence
from autograder.grading.memo import Memo
from autograder.results import Outcome


def wrong(number):
    """Up to 400 KB, so that a record spans many pages."""
    return Verdict(Outcome.WRONG_VALUE, Evidence("x", np.full((number, 500), number), 0.5))


def expect_wrong(memo, number, run):
    verdict = memo.verdict(("mistake", str(number)), run)
    assert (verdict.outcome, verdict.evidence.tolerance) == (Outcome.WRONG_VALUE, 0.5)
    assert np.array_equal(verdict.evidence.values, wrong(number).evidence.values)


def test_what_forked_workers_work_out_reaches_the_others_whole():
    with closing(Memo()) as memo:

        def work(numbers):
            assert memo.verdict(("harmless", "0"), lambda: PASSED).passed
            for number in numbers:
                expect_wrong(memo, number, lambda number=number: wrong(number))

        context = multiprocessing.get_context("fork")
        orders = range(100), range(99, -1, -1), range(0, 100, 3)
        workers = [context.Process(target=work, args=[numbers]) for numbers in orders]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        assert [worker.exitcode for worker in workers] == [0, 0, 0]
        assert memo.verdict(("harmless", "0"), lambda: wrong(1)).passed
        for number in range(100):
            expect_wrong(memo, number, lambda: PASSED)
