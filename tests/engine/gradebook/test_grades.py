"""What grades.csv says, from made-up results."""

from datetime import datetime

import pytest

from autograder.errors import UserError
from autograder.gradebook.arrivals import register
from autograder.intake.submission import Member, Submission
from autograder.results import Result, Status
from tests.engine.gradebook.classroom import CANVAS_ROSTER, MASTER, result

DAILY = {"due": "2027-03-01", "timezone": "UTC", "late_percent_per_day": 10}
LATE = datetime(2027, 3, 3, 9)
PAIR = Member("s1", "Student 01"), Member("s2", "Student 02")


def cells(row, columns):
    return [row[column] for column in columns.split()]


def test_total_is_what_is_marked_so_far(room):
    room.store({"a": result(square=1.5)})
    columns = "status double square why total final unmarked"
    assert cells(room.rows()["a"], columns) == ["graded", "4", "1.5", "", "5.5", "5.5", "why"]
    room.mark("a", "why", rubric=(0,))
    assert cells(room.rows()["a"], columns) == ["graded", "4", "1.5", "2", "7.5", "7.5", ""]


def test_unknown_is_empty_and_never_zero(room):
    room.enrol("id,name\nbad,Student 01\nours,Student 02\naway,Student 03\n")
    room.store(
        {"bad": Result(Status.UNREADABLE, "empty"), "ours": Result(Status.GRADER_ERROR, "x")}
    )
    rows = room.rows()
    assert {key: row["status"] for key, row in rows.items()} == {
        "away": "missing",
        "bad": "unreadable",
        "ours": "grader_error",
    }
    assert rows["bad"]["cause"] == "empty"
    assert {cell for r in rows.values() for cell in cells(r, "double why raw total final")} == {""}


def test_a_blank_answer_is_still_unmarked(room):
    room.store({"a": result(why="")})
    assert cells(room.rows()["a"], "why unmarked") == ["", "why"]


def test_an_unreached_question_waits_for_staff(room):
    room.store({"a": result(square=None)})
    assert cells(room.rows()["a"], "square total final") == ["", "", ""]
    assert "not reached" in room.rows()["a"]["attention"]
    with pytest.raises(UserError, match="reason"):
        room.mark("a", "square", points=2)
    room.mark("a", "square", points=2, reason="read by eye")
    assert cells(room.rows()["a"], "square total final") == ["2", "6", "6"]


@pytest.mark.parametrize(
    ("otter", "before", "after"),
    [
        ({"points_possible": 70}, ["5", "50", "70"], ["8", "56", "70"]),
        ({"score_threshold": 0.75}, ["5", "0", "7"], ["8", "10", "10"]),
        ({"score_threshold": 0.7, "points_possible": 1}, ["5", "1", "1"], ["8", "1", "1"]),
    ],
)
def test_scale_is_otters_until_an_answer_is_marked(room, otter, before, after):
    room.store({"a": result(square=1)})
    room.configure(**otter)
    assert cells(room.refresh()["a"], "raw total maximum") == before
    room.mark("a", "why", points=3)
    assert cells(room.rows()["a"], "raw total maximum") == after


def test_policy_applies_without_regrading(room):
    room.store({"a": result(), "b": result()}, submitted_at=LATE)
    assert cells(room.rows()["a"], "penalty final") == ["0", "7"]
    room.configure(DAILY | {"dropped": ["square", "why"], "extensions": {"B": "2027-03-03"}})
    rows = room.refresh()
    assert cells(rows["a"], "square total penalty final unmarked") == ["3", "4", "0.8", "3.2", ""]
    assert cells(rows["b"], "penalty final attention") == ["0", "4", ""]
    assert "20% of 4" in room.page("a")


def test_an_undecided_penalty_gives_no_final_grade(room):
    room.configure(DAILY)
    room.store({"a": result()}, late=True)
    assert cells(room.rows()["a"], "total penalty final") == ["7", "", ""]
    room.mark("a", "@penalty", points=10, reason="Canvas shows one day")
    assert cells(room.rows()["a"], "total penalty final") == ["7", "0.7", "6.3"]


def test_no_time_means_no_penalty_and_a_flag(room):
    room.configure(DAILY)
    room.store({"a": result()})
    assert room.rows()["a"]["final"] == "7"
    assert "No time" in room.rows()["a"]["attention"]


def test_slips_in_the_policy_are_not_ignored(room):
    room.configure(DAILY | {"extensions": {"nobody": "waived"}})
    room.store({"a": result()})
    assert "nobody" in (room.out / "report.html").read_text().partition("Extension for")[2]
    room.configure({"dropped": ["sqare"]})
    with pytest.raises(UserError, match="sqare"):
        room.refresh()


def test_each_member_gets_the_grade_and_their_own_extension(room):
    room.configure(DAILY | {"extensions": {"s2": "waived"}})
    room.store({"team": result()}, members=PAIR, submitted_at=LATE)
    room.mark("team", "why", points=3)
    rows = room.rows()
    assert {key: cells(row, "group total final") for key, row in rows.items()} == {
        "s1": ["team", "10", "8"],
        "s2": ["team", "10", "10"],
    }
    assert "Student 02" not in room.page("s1")


def test_someone_in_two_groups_is_flagged(room):
    room.store({"red": result(), "blue": result(double=0)}, members=PAIR)
    rows = room.rows()
    assert sorted(rows) == ["s1 (blue)", "s1 (red)", "s2 (blue)", "s2 (red)"]
    assert all("Not matched" in row["attention"] for row in rows.values())


def test_staff_can_say_whose_it_is_or_leave_it_out(room):
    room.enrol("id,name\ns1,Student 01\ns2,Student 02\n")
    room.store({"homework": result(), "stray": result()})
    assert "Not matched" in room.rows()["homework"]["attention"]
    room.mark("homework", "@owner", text="s1", reason="the name is inside")
    room.mark("stray", "@left_out", text="yes", reason="another course")
    rows = room.rows()
    assert {key: cells(row, "name status") for key, row in rows.items()} == {
        "homework": ["Student 01", "graded"],
        "s2": ["Student 02", "missing"],
    }
    assert not (room.out / "feedback/stray.html").exists()


def test_marks_survive_and_are_flagged_only_if_what_they_rest_on_changed(room):
    room.store({"same": result(), "reworded": result(), "recoded": result(double=0)})
    room.mark("same", "why", points=2, text="Good.")
    room.mark("reworded", "why", points=2)
    room.mark("recoded", "double", points=1, reason="nearly")
    again = {"same": result(double=1), "reworded": result(why="New."), "recoded": result()}
    room.store(again, digest="2")
    rows = room.rows()
    assert [rows["same"]["why"], rows["reworded"]["why"], rows["recoded"]["double"]] == list("221")
    assert {key for key, row in rows.items() if "Changed" in row["attention"]} == {
        "reworded",
        "recoded",
    }
    assert "Good." in room.page("same")
    room.mark("reworded", "why")
    assert cells(room.rows()["reworded"], "why attention") == ["2", "Several attempts"]


def test_a_mark_is_flagged_when_its_rubric_changes(room):
    room.store({"a": result()})
    room.mark("a", "why", rubric=(1,))
    room.write("course/solutions/sums/master.py", MASTER.replace("# - (1) Treats zero\n", ""))
    room.store({"a": result()})
    assert "Changed" in room.rows()["a"]["attention"]


def test_an_outdated_grade_stays_in_view_and_comes_back_with_the_course(room):
    room.store({"a": result()})
    room.configure(seed=5)
    row = room.refresh()["a"]
    assert cells(row, "status double total attention")[:3] == ["out_of_date", "4", "7"]
    assert row["cause"] == "double, square changed after it was graded"
    assert "graded again" in room.page("a")
    room.mark("a", "why", points=1)
    room.configure()
    assert cells(room.refresh()["a"], "status total") == ["graded", "8"]
    assert "graded again" not in room.page("a")


def test_new_files_make_the_old_grade_stale_at_once(room):
    room.store({"a": result(), "b": result()})
    with room.book() as book:
        register(book, [Submission("a", "2")])
    assert {key: row["total"] for key, row in room.refresh().items()} == {"a": "", "b": "7"}


@pytest.mark.parametrize("points", [-1, 3.5, float("nan"), float("inf")])
def test_points_out_of_range_are_refused(room, points):
    room.store({"a": result()})
    with pytest.raises(UserError, match="from 0 to 3"):
        room.mark("a", "why", points=points)


def test_text_stays_text_in_the_spreadsheet(room):
    room.store({"=1+1": Result(Status.UNREADABLE, "@cause")}, name="+name")
    assert cells(room.rows()["'=1+1"], "name cause") == ["'+name", "'@cause"]


def test_an_extension_may_use_any_id_in_the_roster(room):
    room.configure({"late_percent": 50, "extensions": {"s01": "waived", "s03": "waived"}})
    room.enrol(CANVAS_ROSTER)
    room.store({"101": result(), "102": result()}, lms="canvas", late=True)
    assert [row["final"] for row in room.rows().values()] == ["7", "3.5", ""]
    assert "Extension for" not in (room.out / "report.html").read_text()


def test_new_files_from_someone_left_out_are_flagged(room):
    room.store({"a": result()})
    room.mark("a", "@left_out", text="yes", reason="the wrong assignment")
    assert "Changed after" not in (room.out / "report.html").read_text()
    room.store({"a": result()}, digest="2")
    assert "Changed after" in (room.out / "report.html").read_text()


def test_marks_wait_unflagged_while_a_replacement_is_unreadable(room):
    room.store({"a": result()})
    room.mark("a", "why", points=2)
    room.store({"a": Result(Status.UNREADABLE, "empty")}, digest="2")
    assert cells(room.rows()["a"], "why final") == ["", ""]
    assert "Changed" not in room.rows()["a"]["attention"]
    room.store({"a": result()}, digest="3")
    assert room.rows()["a"]["why"] == "2"


def test_a_submission_can_be_given_only_to_someone_in_the_roster(room):
    room.store({"homework": result()})
    with pytest.raises(UserError, match="no roster"):
        room.mark("homework", "@owner", text="s1", reason="the name is inside")
    room.enrol('name\n"One, Student"\n"Two, Student"\n')
    with pytest.raises(UserError, match="s1 is not in the roster"):
        room.mark("homework", "@owner", text="s1", reason="the name is inside")
    room.mark("homework", "@owner", text="One, Student\nTwo, Student", reason="a pair")
    assert [row["total"] for row in room.rows().values()] == ["7", "7"]
