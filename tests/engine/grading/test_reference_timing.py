"""Page faults in the reference's timed call would loosen the limit for the whole class."""

from tests.engine.doors import BIN, run

# In a new interpreter, whose heap is cold, with a clock that counts faults in the place of seconds.
COUNT_FAULTS = """
import resource
from autograder.course.assignment import load_assignment
from autograder.grading.reference import Reference
from autograder.sandbox import link

link.thread_seconds = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_minflt
reference = Reference(load_assignment(None, "cnn"))
timed = next(each for each in reference.exercises if each.question.id == "vectorized")
clock = reference.recording(timed.cases[0]).clock
print(min(end - start for start, end in zip(clock[::2], clock[1::2])))
"""


def test_the_references_best_call_has_no_page_fault():
    assert int(run(BIN / "python", "-c", COUNT_FAULTS).stdout) == 0
