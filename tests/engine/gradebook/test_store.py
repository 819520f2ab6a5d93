import math
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.arrivals import needs_grading, register
from autograder.gradebook.database import FILE
from autograder.gradebook.schema import FORMAT
from autograder.gradebook.store import Gradebook
from autograder.intake.submission import Submission
from autograder.reports.outputs import write_outputs
from autograder.results import Detail, Picture, Result, Status
from tests.engine.gradebook.classroom import result


def needed(room, digest="1", trust=False, **identity):
    with room.book() as book:
        (given,) = register(book, [Submission("a", digest, **identity)])
        (attempt,) = [each for each in book.entries()[0].attempts if each.id == given.attempt]
        return ["a"] if needs_grading(book.setup, attempt, trust=trust) else []


def test_only_what_changed_needs_grading(room):
    room.store({"a": result()})
    assert needed(room) == []
    assert needed(room, late=True) == []
    room.configure({"dropped": ["why"]}, points_possible=5)
    assert needed(room) == []
    assert needed(room, "2") == ["a"]
    assert needed(room, "1") == []
    room.configure(seed=1)
    assert needed(room) == ["a"]


def test_a_grader_error_is_always_tried_again(room):
    room.store({"a": Result(Status.GRADER_ERROR, "ours")})
    assert needed(room) == ["a"]


def test_a_sandboxed_run_does_not_reuse_a_trusted_result(room):
    room.store({"a": result()})
    assert needed(room, trust=True) == []
    with room.book() as book:
        book.save(book.setup, 1, None, result(protections=()), True)
    assert needed(room, trust=True) == []
    assert needed(room) == ["a"]
    assert "without a sandbox" in room.refresh()["a"]["attention"]


def test_changes_keep_who_when_and_why(room):
    room.store({"a": result()})
    room.mark("a", "double", points=1, reason="copied")
    room.mark("a", "double", "marker 2", points=None, reason="appeal upheld")
    with room.book() as book:
        history = [mark for _, mark in book.history(1)]
    assert [(m.who, m.points, m.reason) for m in history] == [
        ("marker 1", 1, "copied"),
        ("marker 2", None, "appeal upheld"),
    ]
    assert all(mark.at.endswith("+00:00") for mark in history)
    assert room.rows()["a"]["double"] == "4"


def test_odd_values_are_stored(room):
    made = result(double=0, why="half a pair: \ud83d", output="\udc80")
    question, picture = made.questions[0], Picture("", ((math.nan,),), ((1.0,),), 0.1)
    check = replace(question.checks[0], detail=Detail("f()", "no", picture=picture))
    room.store({"a": replace(made, questions=(replace(question, checks=(check,)),))})
    assert "half a pair: ?" in room.page("a")
    assert "nan" in room.page("a")


def test_a_newer_format_is_refused_and_left_alone(room):
    room.store({"a": result()})
    with closing(sqlite3.connect(room.out / FILE)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = (room.out / FILE).read_bytes()
    with pytest.raises(UserError, match="Upgrade"):
        Gradebook(room.out, create=True)
    assert (room.out / FILE).read_bytes() == before


def test_another_file_is_refused_and_left_alone(room):
    path = room.write(f"out/{FILE}", "not a database, " * 20)
    with pytest.raises(UserError, match="Cannot use"):
        Gradebook(room.out, create=True)
    assert path.read_text() == "not a database, " * 20


def test_format_1_is_still_read(room):
    room.out.mkdir()
    with closing(sqlite3.connect(room.out / FILE)) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    with Gradebook(room.out) as book:
        write_outputs(book)
    rows = room.rows()
    assert [(key, row["status"], row["why"], row["final"]) for key, row in rows.items()] == [
        ("s1", "graded", "2", "6.3"),
        ("s2", "unreadable", "", ""),
        ("s3", "missing", "", ""),
    ]
    assert not rows["s1"]["attention"]
    assert "What about zero?" in room.page("s1")
