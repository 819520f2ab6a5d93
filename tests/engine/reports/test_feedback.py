"""What a student reads first, and whether its figures are true."""

import html
import re
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from autograder.reports.rounding import apportion, rounded
from autograder.results import Hint, Result, Status
from tests.engine.gradebook.classroom import HALF_RIGHT, result, script

DAILY = {"due": "2027-03-01", "timezone": "Europe/Paris", "late_percent_per_day": 10}


def card(page, name):
    found = re.search(rf'(?s)<section class="card" id="{name}">.*?</section>', page)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", found)).split())


def test_it_opens_with_the_losses_each_linked_to_its_question_and_cell(room):
    room.store({"a": result(3, 0, hint=Hint("cubed", "STAFF TITLE", "Count the factors."))})
    room.mark("a", "why", points=1, text="What about zero?")
    page = room.page("a")
    assert re.findall(r"−\S+ \w+", card(page, "lost")) == ["−3 Squaring", "−2 Why", "−1 Doubling"]
    assert all(s in card(page, "lost") for s in ("Hint: Count the factors.", "What about zero?"))
    assert page.index('id="lost"') < page.index('id="sum"') < page.index('id="q-double"')
    targets = set(re.findall(r'href="#([^"]+)"', page))
    assert targets == {"q-double", "q-square", "q-why", "part-0"}
    assert all(f'id="{target}"' in page for target in targets)
    assert "STAFF TITLE" not in page


def test_the_sum_explains_every_step(room):
    policy = DAILY | {"extensions": {"a": "2027-03-02"}, "dropped": ["square"]}
    room.configure(policy | {"late_max_percent": 50}, score_threshold=0.8, points_possible=20)
    room.store({"a": result()}, submitted_at=datetime(2027, 3, 4, 9, 30))
    room.mark("a", "why", points=2)
    assert card(room.page("a"), "sum") == (
        "How the grade adds up Points for the questions "
        "square is dropped for everyone, so its 3 points are left out. 6 / 7 "
        "Passed The pass mark is 80%, and you have 85.71%. "
        "A pass gives full marks, and anything less gives 0. 20 / 20 "
        "Late penalty: 20% of 20 Due: Mon 1 Mar 2027, 23:59 CET "
        "Extended to: Tue 2 Mar 2027, 23:59 CET Handed in: Thu 4 Mar 2027, 09:30 CET "
        "1 d 9 h 31 min late. Rate: 10% for each day begun, up to 50%. −4 Final grade 16 / 20"
    )


def test_rounded_figures_add_up(room):
    room.configure({"late_percent": 15})
    made = result(1.3333, 1.3333)
    (check,) = made.questions[0].checks
    thirds = tuple(replace(check, points=1.3333, earned=earned) for earned in (1.3333, 0, 0))
    made = replace(made, questions=(replace(made.questions[0], checks=thirds), made.questions[1]))
    room.store({"a": made}, late=True)
    room.mark("a", "why", points=1.3333)
    page = room.page("a")

    def figures(pattern, text=page):
        return [Decimal(figure) for figure in re.findall(pattern, text)]

    scores = figures(r"<b>([\d.]+) / ")
    assert (sum(scores), sum(figures(r"<b>−([\d.]+)"))) == (4, 10 - Decimal("3.4"))
    assert sum(figures(r'aside">([\d.]+) /')[:3]) == scores[0]
    assert sum(figures(r'aside">[\d.]+ / ([\d.]+)')[:3]) == 4
    assert re.findall(r'"n">−?([\d.]+)', page) == ["4", "0.6", "3.4"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.integers(0, 200_000).map(lambda n: n / 10_000), max_size=20))
def test_apportioned_parts_make_their_total_and_stay_close(parts):
    shares = apportion(parts, sum(parts))
    assert round(sum(shares), 2) == rounded(sum(parts))
    assert all(abs(share - part) < 0.01 for share, part in zip(shares, parts, strict=True))


def test_an_unknown_score_is_no_zero_for_the_student_or_the_class(room):
    room.store({"a": result(None, None), "b": result(), "c": result(square=0)})
    room.mark("b", "why", points=3)
    assert "No grade yet" in room.page("a")
    assert "0 / 7" not in room.page("a")
    assert room.rows()["a"]["total"] == ""
    assert "mean points for code</dt><dd>5.5 <small>/ 7" in room.report()
    room.mark("c", "why", points=0)
    assert "mean total</dt><dd>7 <small>/ 10" in room.report()


def test_the_file_that_was_graded_is_named_and_an_unreadable_one_says_what_to_do(room):
    room.write("inbox/a/draft.py", script(HALF_RIGHT))
    room.write("inbox/a/final.ipynb", '{"cells": [')
    room.store({"b": Result(Status.UNREADABLE, "It is a PDF.")})
    room.hand_in("c")
    room.grade()
    assert "draft.py was graded. final.ipynb is damaged" in card(room.page("a"), "graded")
    assert all(text in room.page("b") for text in ("It is a PDF.", "ask the course staff how"))


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def double(x):\n    raise NotImplementedError", "the blank notebook"),
        ("def bubble_sort(items):\n    return sorted(items)", "another assignment"),
    ],
)
def test_a_blank_or_foreign_notebook_is_called_so(room, code, said):
    room.write("inbox/a.py", code)
    room.hand_in("b", "def double(x):\n    return 0", why="")
    assert "Blank, or another assignment: 1 (a)" in room.grade().stdout
    assert said in room.page("a")
    assert said in room.report()
    assert "✗" not in room.page("a")
