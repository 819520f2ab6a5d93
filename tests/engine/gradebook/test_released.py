"""A gradebook that the first release wrote opens whole, with its course and its download."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from autograder.gradebook import format_1
from autograder.gradebook.database import FILE
from autograder.gradebook.store import Gradebook
from tests.engine.gradebook.classroom import HALF_RIGHT, script

RELEASED = Path(__file__).with_name("released")
FILES = json.loads((RELEASED / "files.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def _released(room):
    for path, text in FILES.items():
        room.write(path, text)
    room.out.mkdir()
    change(room, (RELEASED / "gradebook.sql").read_text("utf-8"))


def change(room, sql):
    with closing(sqlite3.connect(room.out / FILE)) as db:
        db.executescript(sql)


def export(room):
    return room.export("canvas", FILES["roster.csv"])


def test_every_grade_mark_and_notebook_is_kept(room):
    assert "0 done now" in room.run("regrade", "out").stdout
    with (RELEASED / "grades.csv").open(encoding="utf-8", newline="") as file:
        assert [row | {"section": ""} for row in csv.DictReader(file)] == [*room.rows().values()]
    assert "What about zero?" in room.page("101")
    with Gradebook(room.out) as book:
        entries = {entry.student: entry for entry in book.entries()}
        assert [mark.text for _, mark in book.history(entries["101"].number)] == [
            "What about zero?"
        ]
        assert book.db.execute("SELECT count(*) FROM marks").fetchone() == (12,)
        assert "return x**2" in book.work(entries["stray"].attempt.id).cells[1].source
    assert "1 done now, 5 unchanged" in room.grade().stdout  # the unreadable one is tried again
    room.mark("106", "why")
    assert export(room).returncode == 0
    assert [*room.uploaded().values()] == ["9", "7.6", "8", "8", "2", "9", ""]


def test_after_the_upgrade_prose_is_free_and_a_check_is_regraded(room):
    room.refresh()
    room.edit("solutions/sums/master.py", "## Squaring", "## Squares")
    assert room.refresh()["101"]["status"] == "graded"
    room.edit("tests/sums/test_square.py", "(5)", "(6)")
    assert room.refresh()["101"]["cause"].startswith("square changed")
    assert room.run("regrade", "out").returncode == 0
    assert room.rows()["101"]["final"] == "9"


def test_a_course_that_was_edited_before_the_upgrade_is_not_trusted(room):
    room.edit("tests/sums/test_square.py", "(5)", "(6)")
    assert "Out of date" in export(room).stderr
    assert room.rows()["101"]["final"] == "9"
    room.edit("tests/sums/test_square.py", "(6)", "(5)")
    assert room.refresh()["101"]["status"] == "graded"


def test_an_older_download_cannot_slip_past_an_attempt_whose_order_was_not_kept(room):
    room.grade(room.write("old/student01_101_8001_sums.py", script(HALF_RIGHT)))
    assert "Unclear which attempt counts: 1 (101)" in export(room).stderr
    room.grade()
    assert "Unclear" not in export(room).stderr
    assert room.rows()["101"]["final"] == "9"


def test_files_that_a_stopped_run_had_not_reached_and_a_damaged_result_are_named(room):
    change(
        room,
        "UPDATE submissions SET graded_digest = 'older' WHERE student = '102';"
        "UPDATE details SET data = x'00' WHERE number = 1",
    )
    said = export(room).stderr
    assert "Not graded yet: 1 (102)" in said
    assert "damaged: 1 (101)" in said
    assert room.grade().returncode == 0
    assert (room.rows()["101"]["final"], room.rows()["102"]["final"]) == ("9", "7.6")


def test_a_migration_that_is_stopped_changes_nothing(room, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(format_1, "_details", stop)
        Gradebook(room.out)
    with closing(sqlite3.connect(room.out / FILE)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
    assert room.refresh()["102"]["final"] == "7.6"


def test_namesakes_keep_the_rows_that_they_were_given(room):
    change(
        room,
        "UPDATE submissions SET student = 'mailed (inbox)', submission = json_set(submission, "
        "'$.student', 'mailed (inbox)', '$.notes', json_array('2 submissions are named mailed.')) "
        "WHERE student = 'mailed'",
    )
    assert "5 unchanged" in room.grade().stdout
    assert room.rows()["103"]["group"] == "mailed (inbox)"
