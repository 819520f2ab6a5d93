"""`grade` and `export`, run as a user runs them, with the real grader."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.intake.submission import Member
from autograder.reports.site.app import create_app
from autograder.results import Result, Status
from tests.engine.doors import BIN
from tests.engine.gradebook.classroom import CANVAS_ROSTER, HALF_RIGHT, RIGHT, result

SLOW = "import time\ntime.sleep(0.2)\n" + RIGHT


def totals(room):
    return {student: row["total"] for student, row in room.rows().items()}


def start(room):
    command = [
        BIN / "autograder",
        "grade",
        "inbox",
        "-o",
        "out",
        "--course",
        "course",
        "--jobs",
        "1",
    ]
    return subprocess.Popen(
        command,
        cwd=room.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def current(room):
    with suppress(UserError), Gradebook(room.out) as book:
        return sum(bool(entry.summary) for entry in book.entries())
    return 0


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_grade_then_only_what_changed(room):
    room.hand_in("a")
    room.hand_in("b", HALF_RIGHT)
    room.write("inbox/c.ipynb", "")
    roster = room.write(
        "roster.csv", "id,name\na,Student A\nb,Student B\nc,Student C\nd,Student D\n"
    )
    first = room.grade("inbox", "--roster", roster)
    assert first.returncode == 0, first.stderr
    assert first.stdout.splitlines()[-1] == f"Report: {os.path.join('out', 'report.html')}"
    assert totals(room) == {"a": "7", "b": "4", "c": "", "d": ""}
    assert room.out.stat().st_mode & 0o777 == 0o700

    page = (room.out / "feedback/a.html").stat()
    roster.unlink()
    room.hand_in("b")
    assert "1 done now, 2 unchanged" in room.grade().stdout
    assert room.rows()["d"]["status"] == "missing"
    # With no --course, the gradebook's own course is used, and not the bundled one.
    late = room.run("grade", room.write("late/d.py", HALF_RIGHT), "-o", "out")
    assert "1 done now, 0 unchanged" in late.stdout
    assert totals(room) == {"a": "7", "b": "7", "c": "", "d": "4"}
    assert (room.out / "feedback/a.html").stat().st_mtime_ns == page.st_mtime_ns


def test_a_late_arrival_under_a_changed_course_leaves_the_rest_out_of_date(room):
    room.store({"a": result()})
    room.configure(seed=3)
    run = room.grade(room.hand_in("b"))
    assert (run.returncode, totals(room)) == (1, {"a": "7", "b": "7"})
    assert "Out of date: 1 (a)" in run.stdout


def test_a_standing_grader_error_gives_exit_1(room):
    room.store({"a": Result(Status.GRADER_ERROR, "our fault")})
    run = room.grade(room.hand_in("b"))
    assert run.returncode == 1
    assert "our fault" in run.stdout


def test_out_of_another_assignment_is_refused(room):
    room.store({"a": result()})
    for folder in ("solutions", "tests"):
        shutil.copytree(room.course / folder / "sums", room.course / folder / "other")
    run = room.grade(room.hand_in("b"), "--assignment", "other")
    assert run.returncode == 2
    assert "holds the grades for 'sums'" in run.stderr
    assert totals(room) == {"a": "7"}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_shows_nothing_stale_and_resumes(room, stop):
    students = [f"s{n}" for n in range(8)]
    room.store(dict.fromkeys(students, result(double=1)))
    for student in students:
        room.hand_in(student, f"# {student}\n{SLOW}")
    with start(room) as run:
        wait_until(lambda: "4" not in totals(room).values() and current(room) >= 2)
        run.send_signal(stop)
        _, errors = run.communicate(timeout=60)
    kept = current(room)
    assert 2 <= kept < 8
    assert set(totals(room).values()) <= {"", "7"}
    if stop == signal.SIGINT:
        assert (run.returncode, "Traceback" in errors) == (130, False)
        assert list(totals(room).values()).count("7") == kept
    assert f"{8 - kept} done now, {kept} unchanged" in room.grade().stdout
    assert totals(room) == dict.fromkeys(students, "7")


def test_two_runs_at_once_grade_each_student_once(room):
    for n in range(4):
        room.hand_in(f"s{n}", f"# {n}\n{SLOW}")
    with start(room) as one, start(room) as two:
        said = sorted(run.communicate(timeout=120)[0] for run in (one, two))
    assert (one.returncode, two.returncode) == (0, 0)
    assert "0 done now, 4 unchanged" in said[0]
    assert "4 done now, 0 unchanged" in said[1]
    assert list(totals(room).values()) == ["7"] * 4


def export(room, *options):
    return room.export("canvas", CANVAS_ROSTER, *options)


def test_from_a_canvas_download_to_its_upload(room):
    room.configure({"late_percent": 50})
    room.hand_in("student01_101_9001_sums")
    room.hand_in("student02_LATE_102_9002_sums", HALF_RIGHT)
    assert room.grade().returncode == 0
    refused = export(room)
    assert (refused.returncode, "--allow-unmarked" in refused.stderr) == (2, True)
    assert not (room.folder / "up.csv").exists()
    assert export(room, "--allow-unmarked").returncode == 0
    assert room.uploaded() == {"101": "7", "102": "2", "103": "EX"}
    room.mark("101", "why", points=3)
    room.mark("102", "why", points=1)
    assert export(room).returncode == 0
    assert room.uploaded() == {"101": "10", "102": "2.5", "103": "EX"}


@pytest.mark.parametrize(
    ("made", "said", "item"),
    [
        (Result(Status.GRADER_ERROR, "ours"), "The grader failed", "@final"),
        (result(square=None), "Questions not reached", "square"),
    ],
)
def test_export_waits_for_staff_to_decide(room, made, said, item):
    room.store({"101": made}, lms="canvas")
    refused = export(room, "--allow-unmarked")
    assert (refused.returncode, said in refused.stderr) == (2, True)
    room.mark("101", item, points=2, reason="read by eye")
    assert export(room, "--allow-unmarked").returncode == 0
    assert room.uploaded()["101"] == {"@final": "2", "square": "6"}[item]


def test_export_reads_the_course_again(room):
    room.store({"101": result()}, lms="canvas", late=True)
    room.configure(seed=9)
    assert "Out of date" in export(room, "--allow-unmarked").stderr
    assert room.rows()["101"]["status"] == "out_of_date"
    room.configure({"late_percent": 10, "extensions": {"110": "waived"}})
    assert "Extension for nobody: 1 (110)" in export(room, "--allow-unmarked").stderr
    room.configure({"late_percent": 10})
    room.course.rename(room.folder / "moved")
    assert "--course" in export(room, "--allow-unmarked").stderr
    assert export(room, "--allow-unmarked", "--course", "moved").returncode == 0
    assert room.uploaded()["101"] == "6.3"


def test_export_waits_for_a_mark_whose_answer_changed(room):
    room.store({"101": result()}, lms="canvas")
    room.mark("101", "why", points=3)
    room.store({"101": result(why="")}, lms="canvas", digest="2")
    assert "Changed after it was marked" in export(room, "--allow-unmarked").stderr


def test_export_gives_each_member_their_own_final_grade(room):
    room.configure({"late_percent": 50, "extensions": {"102": "waived"}})
    room.store({"team": result()}, members=(Member("101"), Member("102")), late=True)
    assert export(room, "--allow-unmarked").returncode == 0
    assert room.uploaded() == {"101": "3.5", "102": "7", "103": "EX"}


def test_export_does_not_guess_an_owner(room):
    room.store({"stranger": result()})
    assert "stranger" in export(room, "--allow-unmarked").stderr
    room.mark("stranger", "@owner", text="102", reason="sent by mail")
    assert export(room, "--allow-unmarked").returncode == 0
    assert room.uploaded()["102"] == "7"


def test_moodles_worksheet_gives_the_times_and_the_outputs_agree_with_the_upload(room):
    room.configure({"due": "2027-03-01", "timezone": "UTC", "late_percent_per_day": 10})
    room.store({"31": result()}, lms="moodle", name="Student One")
    room.write(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 31,Student One,Submitted,,10.00,Yes,"Tuesday, 2 March 2027, 9:00 AM",-\n',
    )
    room.mark("31", "why", points=3)
    run = room.run("export", "out", "--to", "moodle", "--roster", "sheet.csv", "-o", "up.csv")
    assert run.returncode == 0, run.stderr
    assert "Submitted,9," in (room.folder / "up.csv").read_text()
    assert room.rows()["31"]["final"] == "9"


@pytest.mark.parametrize(
    ("student", "late", "held"),
    [
        ("101", False, []),
        ("101", True, ["Extension for nobody"]),
        ("999", False, ["Not matched to one student"]),
    ],
)
def test_the_report_the_overview_and_the_export_agree(room, student, late, held):
    room.configure({"late_percent": 10, "extensions": {"typo": "waived"}})
    room.store({student: result()}, lms="canvas", late=late)
    room.mark(student, "why", points=3)
    done = export(room)
    assert done.returncode == (2 if held else 0)
    assert all(title in done.stderr for title in held)
    overview = create_app(room.out, {"token": "marker 1"}).test_client().get("/token/").text
    for page in (room.report(), overview):
        assert re.findall(r"<span>([^<]*) <i>holds up the export", page) == held


def test_a_missing_students_grade_follows_them_to_another_roster(room):
    room.enrol("id\ns02\ns09\n")
    with room.book() as book:
        for key in ("s02", "s09"):
            book.number_of(key, absent=True)
    for key in ("s02", "s09"):
        room.mark(key, "@final", points=6, reason="an oral exam")
    assert "Not matched to one student: 1 (s09)" in export(room).stdout
    assert room.uploaded()["102"] == "6"
