"""A notebook gets the same result in the whole class, alone, and on a busy machine."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.engine.corpus.chance import TOSSED, UNSET
from tests.engine.corpus.room import CORPUS
from tests.engine.sandbox.courses import results

# It ends by itself, should the test not end it.
SPIN = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
RIVALS = 3


def scores(result):
    return [[check.earned for check in question.checks] for question in result.questions]


def expect_as_in_the_class(staff, out):
    for student, result in results(out).items():
        assert scores(result) == scores(staff[student]), student
        assert result.output == staff[student].output, student
        assert result.problems == staff[student].problems, student


@pytest.mark.parametrize("entry", [TOSSED, UNSET], ids=lambda entry: entry.student)
def test_alone(room, staff, entry):
    out = f"{entry.student}-out"
    assert list(room.grade(room.hand_in([entry], entry.student), out)) == [entry.student]
    assert staff[entry.student].output
    expect_as_in_the_class(staff, room.path / out)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells waiting from sleeping")
def test_on_one_crowded_core(room, staff):
    students = [TOSSED.student, "right", "computes-in-a-thread", "slow-table-then-restart"]
    folder = room.hand_in([CORPUS[student] for student in students], "crowded")
    with ExitStack() as stack:
        cores = os.sched_getaffinity(0)
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})  # children inherit it, and other cores stay free
        for _ in range(RIVALS):
            rival = stack.enter_context(subprocess.Popen([sys.executable, "-c", SPIN]))
            stack.callback(rival.kill)
        rows = room.grade(folder, "crowded-out", "--jobs", len(students))
    assert rows.keys() == set(students)
    expect_as_in_the_class(staff, room.path / "crowded-out")
