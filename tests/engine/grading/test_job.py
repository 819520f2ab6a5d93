"""The search for hints runs fewer questions than the grading did, and finds the same hints."""

import pytest

from autograder.grading.job import search_after
from autograder.work import Work
from benchmarks.realistic_class import STYLES, typed_in


@pytest.mark.parametrize(
    ("bugs", "asked"),
    [
        ({"avgpool": ("/ (p * p)", "/ (p + 1)")}, ["avgpool"]),
        (
            {"conv_passes": ("d_output[n, f, i, j]", "d_output[n, f, i, i]")},
            ["conv2d", "conv2d_backward"],
        ),
        (
            {"relu": ("(self.x > 0)", "1"), "maxpool": ("i*p + a", "i + a")},
            ["relu", "maxpool"],
        ),
    ],
)
def test_the_hints_are_those_of_a_whole_run(cnn, grader, bugs, asked):
    styles = {part: choices[0] for part, choices in STYLES.items()}
    styles |= {part: styles[part].edited(*bug) for part, bug in bugs.items()}
    work = Work("a.ipynb", tuple(typed_in(cnn, styles)))
    first = grader.grade(work, search=False)
    assert first.unexplained
    searched = search_after(first).run(grader, work).questions
    assert [question.id for question in searched] == asked
    assert searched[-1].hint
    assert searched == tuple(q for q in grader.grade(work).questions if q.id in asked)
