"""Whatever a sandbox says, the cnn checks give a verdict that can be stored and shown, cheaply."""

import tracemalloc

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks.attempt import Attempt
from autograder.grading.reference import Reference
from autograder.grading.session import open_grader
from autograder.limits import MB
from autograder.reports.markup import problems_html, question_html
from autograder.reports.text import question_text
from autograder.results import QuestionResult, Result, Status
from autograder.sandbox.link import Link
from autograder.work import Work
from examples.synthetic import bare
from tests.engine.sandbox import replies
from tests.engine.sandbox.courses import FORGERY, code
from tests.engine.sandbox.replies import quick


@pytest.fixture(scope="module")
def grader(cnn):
    with open_grader(cnn, trust=False) as opened:
        yield opened


@pytest.fixture(scope="module")
def reference(cnn):
    return Reference(cnn).link()


class Lying(Link):
    """Answers as the reference does, but for each `period`th request, so that checks go deep."""

    def __init__(self, honest, lies, period):
        self.callables = honest.callables
        self._honest, self._lies, self._period = honest, lies, period
        self._asked = 0

    def exchange(self, request):
        truth = self._honest.exchange(request)
        turn, step = divmod(self._asked, self._period)
        self._asked += 1
        return truth if step < self._period - 1 else self._lies[turn % len(self._lies)]

    def cpu_seconds(self):
        return 0.0


@quick(250)
@given(
    st.data(), st.lists(replies.honest | replies.forged, min_size=1, max_size=3), st.integers(1, 9)
)
def test_any_replies_to_checks_give_a_result(grader, reference, data, lies, period):
    exercise = grader.exercises[data.draw(st.integers(0, len(grader.exercises) - 1))]
    attempt = Attempt(exercise).run(Lying(reference, lies, period), exercise.cases)
    result = attempt.result(attempt.hint())
    assert 0 <= result.earned <= result.points
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(result), type=QuestionResult)
    assert "<script" not in question_html(stored)
    assert question_text(stored, "").startswith(result.id)


@quick(20)
@given(st.lists(replies.notices | replies.forged, min_size=1, max_size=3))
def test_any_messages_from_a_cell_give_a_grade(grader, messages):
    cells = code(FORGERY, f"for message in {messages!r}: forge(message)", "os._exit(0)")
    result = grader.grade(Work("forged.ipynb", tuple(cells)))
    assert result.status is Status.GRADED, result.cause
    assert not any(question.earned for question in result.questions)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(result), type=Result)
    assert "<script" not in problems_html(stored.problems)


# Each is small to send, and large if it is kept or spelt out. All are bounded, should that happen.
SWELLING = {
    "bytes-that-widen-to-floats": "np.zeros(8_000_000, bool)",
    "empty-rows": "np.empty((3_000_000, 0))",
    "many-arrays-of-empty-rows": "[np.empty((1000, 0))] * 3000",
    "rows-of-one": "np.ones((300_000, *[1] * 10), 'u1')",
    "long-place": "forge(['Raised', ['E'], '', dict(origin='', line=1, source='x' * 9_000_000)])",
    "long-class-name": "type('x' * 5_000_000, (), {})()",
}
GIVES = """
def give(*arguments, **options): return {value}
softmax = conv_output_size = give
conv_output_shape = None if "forge" in {value!r} else give()
"""


@pytest.mark.parametrize("kind", SWELLING)
def test_a_reply_does_not_swell_in_the_trusted_process(grader, cnn, kind):
    cells = *bare(cnn), *code(FORGERY, GIVES.format(value=SWELLING[kind]))
    tracemalloc.start()
    try:
        result = grader.grade(Work("swells.ipynb", cells))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    failed = {question.id for question in result.questions if not question.passed}
    assert failed == {"output_size", "softmax", "counting"}
    assert peak < 120 * MB
    assert len(msgspec.msgpack.encode(result)) < MB
