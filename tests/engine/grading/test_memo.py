import multiprocessing
from contextlib import closing

import numpy as np

from autograder.grading.memo import SharedMemo


def value(key):
    return np.full(key * 500, key)  # up to 400 KB, so that a record spans many pages


def test_what_forked_workers_work_out_reaches_the_others_whole():
    with closing(SharedMemo()) as memo:

        def work(keys):
            for key in keys:
                assert np.array_equal(memo(key, lambda key=key: value(key)), value(key))

        context = multiprocessing.get_context("fork")
        orders = range(100), range(99, -1, -1), range(0, 100, 3)
        workers = [context.Process(target=work, args=[keys]) for keys in orders]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        assert [worker.exitcode for worker in workers] == [0, 0, 0]
        assert all(np.array_equal(memo(key, lambda: None), value(key)) for key in range(100))
