import pytest

from autograder.course.written import answer_cell, find_answers, openings
from autograder.work import Cell

IDS = ["why_a", "why_b"]
NEXT = Cell("markdown", "## The next question\n\nIts text.")
TEMPLATE = [answer_cell("why_a"), NEXT, answer_cell("why_b"), Cell("code", "grader.check_all()")]


def md(text):
    return Cell("markdown", text)


def test_the_template_has_blank_answers():
    assert find_answers(TEMPLATE, IDS, openings(TEMPLATE)) == {"why_a": "", "why_b": ""}


@pytest.mark.parametrize(
    "cells",
    [
        [answer_cell("why_a", "Because."), NEXT],
        [answer_cell("why_a"), md("Because."), NEXT],
        [md("**Your answer to `why_a`:** Because."), NEXT],
        [md("__your answer to why\\_a:__\n\nBecause."), NEXT],
        [md(f"{answer_cell('why_a', 'Because.').source}\n\n{NEXT.source}")],
        [answer_cell("why_a"), NEXT, answer_cell("why_a", "Because.")],
    ],
    ids=["in place", "next cell", "same line", "restyled", "merged cells", "copied cell"],
)
def test_an_answer_is_found_however_its_cells_were_edited(cells):
    assert find_answers(cells, IDS, openings(TEMPLATE)) == {"why_a": "Because.", "why_b": None}


def test_an_answer_keeps_its_own_headings_and_code():
    cells = [answer_cell("why_b", "## Mine\nSee:"), Cell("code", "x = 1"), TEMPLATE[-1]]
    assert find_answers(cells, IDS, openings(TEMPLATE))["why_b"] == "## Mine\nSee:\n\n    x = 1"
