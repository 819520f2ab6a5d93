"""Grades are stored before hints are searched for, and that search changes no score."""

from autograder.results import Hint
from tests.engine.gradebook.classroom import RIGHT, result

SLIP = RIGHT.replace("x + x", "x + x + 1")


def test_a_run_that_stopped_before_its_hints_finds_them_next_time(room):
    room.hand_in("a", SLIP)
    assert "Looking for hints for 1" in room.grade().stderr
    with room.book() as book:
        attempt = book.entries()[0].attempt.id
        book.save(book.setup, attempt, book.work(attempt), result(0, unexplained=True), False)
    room.refresh()
    assert "is where it goes wrong" not in room.page("a")
    assert "1 done now" in room.grade().stdout
    assert "is where it goes wrong" in room.page("a")
    assert "1 unchanged" in room.grade().stdout


def test_a_second_run_that_scores_otherwise_changes_nothing(room):
    room.store({"a": result(0, 0, unexplained=True)})
    hint = Hint("line", "A slip", "Line 2 is where it goes wrong.")
    with room.book() as book:
        attempt = book.entries()[0].attempt.id
        book.add_hints(book.setup, attempt, result(0, 1, hint=hint), False)
        double, square = book.result(attempt).questions
    assert (double.earned, double.hint) == (0, hint)
    assert (square.earned, square.hint) == (0, None)
