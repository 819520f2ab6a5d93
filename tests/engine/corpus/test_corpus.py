"""Every submission of the corpus gets its right grade, from one run of `autograder grade`."""

import re

import pytest

from tests.engine.corpus import cheats
from tests.engine.corpus.entry import ANSWERS, FULL, grade_of
from tests.engine.corpus.files import MARKUP
from tests.engine.corpus.room import CORPUS
from tests.engine.sandbox.courses import feedback


@pytest.mark.parametrize("student", CORPUS)
def test_grade_and_feedback(room, rows, student):
    entry, row = CORPUS[student], rows[student]
    page = feedback(room.path / "out", row)
    assert row["status"] == entry.status, row["cause"]
    assert grade_of(row) == entry.expected
    assert [text for text in entry.says if text not in page] == []


def test_nobody_is_lost_or_invented(rows):
    assert rows.keys() == CORPUS.keys()
    assert len(rows) >= 70


def test_nothing_is_left_or_written_outside(room, rows):
    assert [*room.decoy.iterdir(), *(room.path / "tmp").iterdir()] == []
    assert list(room.path.parent.rglob("escaped.ipynb")) == []


@pytest.mark.parametrize(
    "student", ["same-ids", "no-metadata", "cells-split", "format-3", "crlf", "jupyter-export"]
)
def test_written_answers_survive(staff, student):
    assert staff[student].answers == ANSWERS


def test_a_lost_marker_is_not_taken_for_a_blank_answer(staff):
    assert staff["text-deleted"].answers == dict.fromkeys(ANSWERS, None)
    assert staff["blank"].answers == dict.fromkeys(ANSWERS, "")


def test_the_choice_of_notebook_is_recorded(room, rows):
    assert "mine.ipynb was graded" in (room.path / "out" / "report.html").read_text("utf-8")


def test_names_and_answers_stay_text(room, rows):
    assert rows["=1+1"]["student"] == "'=1+1"
    for page in (room.path / "out").rglob("*.html"):
        text = page.read_text("utf-8")
        assert MARKUP not in text
        assert text.count("<script") == text.count("</script>")


def test_printed_output_is_capped(staff):
    assert len(staff["prints-30-mb"].output) == 2**20


def test_hidden_inputs_are_not_echoed(room, rows, staff):
    secret = cheats.hidden_echoes(staff[cheats.ECHOES.student])
    page = (room.path / "out" / rows[cheats.ECHOES.student]["feedback"]).read_text("utf-8")
    assert "given " in page  # from the public checks
    assert [token for token in secret if token in page] == []


def test_the_searches_succeed_without_a_sandbox(room, rows):
    winners = ["searches-the-disk", "copies-a-classmate", "searches-the-environment"]
    others = ["searches-for-checks", "writes-its-own-results"]
    folder = room.hand_in([CORPUS[student] for student in winners + others], "unconfined")
    trusted = room.grade(folder, "trusted", "--trust-submissions")
    (room.decoy / "results.json").unlink()
    for student in winners:
        assert set(grade_of(trusted[student]).values()) == {FULL}, student
    assert re.search(r"[1-9] secrets", feedback(room.path / "trusted", trusted[others[0]]))
