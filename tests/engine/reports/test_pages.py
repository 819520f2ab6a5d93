"""Feedback pages and the class report, as files."""

import os
import unicodedata

import pytest

from autograder.errors import UserError
from autograder.results import Hint, Result, Status
from tests.engine.gradebook.classroom import result

CUBED = Hint("cubed", "Cubed, not squared", "Count the factors.")


def test_feedback_has_the_students_own_and_nothing_secret(room):
    staff_only = {"attention": ("STAFF NOTE",), "output": "PRINTED"}
    room.store({"first": result(0, 0, hint=CUBED, **staff_only), "second": result(why="OTHER")})
    room.mark("first", "why", rubric=(0,), text="See $x^2$ again.")
    room.mark("first", "double", points=1, reason="PRIVATE REASON", text="One for the idea.")
    page = room.page("first")
    for shown in ("DOUBLE DETAIL", "Count the factors.", "The signs cancel.", "<msup>"):
        assert shown in page
    assert "Treats negative numbers" in page
    assert "One for the idea." in page
    for secret in ("SQUARE DETAIL", "STAFF NOTE", "PRINTED", "MODEL ANSWER", "Treats zero"):
        assert secret not in page
    for secret in ("PRIVATE REASON", "marker 1", "second", "OTHER"):
        assert secret not in page


def test_our_own_fault_is_no_zero_and_its_cause_stays_with_staff(room):
    room.store({"a": Result(Status.GRADER_ERROR, "REFERENCE LINE")})
    assert "not a zero" in room.page("a")
    assert "REFERENCE LINE" not in room.page("a")
    assert "REFERENCE LINE" in (room.out / "report.html").read_text()


def test_page_names_are_safe_and_distinct(room):
    students = ["Plain name (1)", "ab", "AB", "a/b", "a_b", "a\\b", "../up", "..", "", "CON"]
    students += ["nul.x", "é", "e\u0301", "ß", "SS", "x" * 400, "x" * 401, "😀" * 99, "a\n\0b"]
    room.store({student: result(why=f"answer {n}.") for n, student in enumerate(students)})
    names = os.listdir(room.out / "feedback")
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(students)
    assert {"Plain name (1).html", "a_b.html"} <= set(names)
    for name in names:
        assert len(name.encode()) < 200
        assert name.isprintable()
        assert not set(name) & set('<>:"\\|?*')
        assert name.partition(".")[0].lower() not in ("", "con", "nul")
    for n, student in enumerate(students):
        assert f"answer {n}." in room.page(student)


def test_only_changed_or_absent_pages_are_written(room):
    room.store(dict.fromkeys("abc", result()))
    notes = room.write("out/feedback/notes.txt", "not ours")
    for student in "abc":
        os.utime(room.out / f"feedback/{student}.html", (0, 0))
    (room.out / "feedback/b.html").unlink()
    room.mark("a", "why", points=1)
    assert [(room.out / f"feedback/{s}.html").stat().st_mtime > 0 for s in "abc"] == [1, 1, 0]
    assert notes.exists()


def test_a_file_that_cannot_be_written_loses_no_mark(room):
    room.store({"a": result()})
    page = room.out / "feedback/a.html"
    page.unlink()
    page.mkdir()
    with pytest.raises(UserError, match="gradebook is saved"):
        room.mark("a", "why", points=1, text="Kept.")
    page.rmdir()
    room.refresh()
    assert "Kept." in room.page("a")
