"""What Moodle's worksheet says of times, extensions, drafts and teams is honoured."""

import time
from datetime import UTC, datetime

import pytest

from tests.engine.gradebook.classroom import HALF_RIGHT, RIGHT, result, script, worksheet

DAILY = {"due": "2026-03-01", "timezone": "UTC", "late_percent_per_day": 10}
ON_TIME, LATER = "Sunday, 1 March 2026, 9:00 AM", "Tuesday, 3 March 2026, 9:00 AM"


@pytest.fixture(autouse=True)
def _policy(room):
    room.configure(DAILY)


def download(room, day, code=RIGHT):
    files = {"Student 07_7_assignsubmission_file/sums.py": script(code)}
    return room.download(f"day{day}.zip", files, day)


def export(room, *rows):
    return room.export("moodle", worksheet(*rows), "--allow-unmarked")


def test_a_newer_attempt_holds_the_export_until_it_is_graded(room):
    first = room.write("first.csv", worksheet({"number": 7, "time": ON_TIME}))
    room.grade(download(room, 2, HALF_RIGHT), "--roster", first)
    assert "Newer attempt not graded: 1 (7)" in export(room, {"number": 7, "time": LATER}).stderr
    assert (room.rows()["7"]["final"], "holds up the export" in room.report()) == ("4", True)
    room.grade("day2.zip")
    assert export(room, {"number": 7, "time": ON_TIME}).returncode == 2
    assert export(room, {"number": 7, "time": LATER}).returncode == 2
    room.grade(download(room, 4))
    assert export(room, {"number": 7, "time": LATER}).returncode == 0
    assert room.uploaded() == {"7": "5.6"}
    room.mark("7", "@attempt", text="1", reason="the first was on time")
    assert room.rows()["7"]["final"] == "4"


def test_a_fresh_download_of_the_same_file_takes_the_newer_time(room):
    room.enrol(worksheet({"number": 7, "time": ON_TIME}))
    room.grade(download(room, 2))
    assert export(room, {"number": 7, "time": LATER}).returncode == 2
    room.grade(download(room, 4))
    assert export(room, {"number": 7, "time": LATER}).returncode == 0
    assert room.uploaded() == {"7": "5.6"}


def test_with_no_earlier_worksheet_the_time_of_grading_shows_a_newer_attempt(room, monkeypatch):
    with monkeypatch.context() as then:
        then.setattr(time, "time", datetime(2026, 3, 2, tzinfo=UTC).timestamp)
        room.store({"7": result(), "8": result()}, lms="moodle", name="Student")
    refused = export(room, {"number": 7, "time": LATER}, {"number": 8, "time": ON_TIME})
    assert "Newer attempt not graded: 1 (7)" in refused.stderr


def test_a_resubmission_does_not_take_the_time_of_an_old_worksheet(room):
    room.enrol(worksheet({"number": 7, "time": ON_TIME}))
    room.grade(download(room, 2, HALF_RIGHT))
    room.grade(download(room, 4))
    assert "a fresh one settles it" in export(room, {"number": 7, "time": ON_TIME}).stderr
    assert export(room, {"number": 7, "time": LATER}).returncode == 0
    assert room.uploaded() == {"7": "5.6"}


@pytest.mark.parametrize(
    ("fields", "final", "attention"),
    [
        ({}, "6.3", ""),
        ({"time": "maanantai, 2. maaliskuuta 2026, 09.00"}, "6.3", ""),
        ({"time": "Someday, 2 Smarch 2026, 9:00 AM"}, "", "Penalty undecided"),
        ({"status": f"Submitted - Graded - Extension granted until: {LATER} -  - "}, "7", ""),
        ({"status": "Abgegeben - Abgabe möglich bis: Dienstag, 3. März 2026, 09:00"}, "7", ""),
        ({"status": "Submitted - Extension granted until: 1 March 2026, 8:00 AM"}, "6.3", ""),
        ({"status": "Submitted - Until: 3 Smarch 2026, 9:00"}, "", "Penalty undecided"),
        ({"status": "Draft (not submitted) - 1 day late -  - "}, "6.3", "Not submitted in Moodle"),
        ({"status": "Entwurf (nicht abgegeben) -  - "}, "6.3", "Not submitted in Moodle"),
    ],
)
def test_statuses_and_dates(room, fields, final, attention):
    room.configure(DAILY | {"dropped": ["why"]})
    room.store({"7": result()}, lms="moodle", name="Student 07")
    room.enrol(worksheet({"number": 7} | fields))
    row = room.refresh()["7"]
    assert (row["final"], row["attention"]) == (final, attention)


def test_a_translated_worksheet_keeps_its_extension_and_loses_its_comments(room):
    room.store({"7": result()}, lms="moodle", name="Student 07")
    status = "Lähetetty arvioitavaksi - Lisäaikaa saakka: tiistai, 3. maaliskuuta 2026, 09.00 -  - "
    _, row = worksheet({"number": 7, "status": status}).splitlines()
    headings = ",".join(f"Sarake {letter}" for letter in "abcdefghij")
    assert room.export("moodle", f"{headings}\n{row}", "--allow-unmarked").returncode == 0
    uploaded = (room.folder / "up.csv").read_text("utf-8")
    assert ",7,10.00," in uploaded
    assert "A comment" not in uploaded


def test_reopening_is_no_new_attempt(room):
    room.enrol(worksheet({"number": 7, "time": ON_TIME}))
    room.store({"7": result()}, lms="moodle", name="Student 07")
    done = export(room, {"number": 7, "time": LATER, "status": "Reopened - 1 day late -  - "})
    assert "Not submitted in Moodle" in done.stdout
    assert room.uploaded() == {"7": "7"}


def test_staff_are_told_which_box_a_regrade_needs(room):
    room.store({"7": result()}, lms="moodle", name="Student 07")
    assert "tick" not in export(room, {"number": 7}).stdout
    said = export(room, {"number": 7, "grade": "4.00", "graded": LATER}).stdout
    assert 'tick "Allow updating records that have been modified more recently' in said


def test_a_team_is_kept_apart_from_the_participant_of_its_number(room):
    room.configure(DAILY | {"extensions": {"2": "waived"}})
    room.store({"2": result()}, lms="moodle", name="Falcons")
    people = {"number": 9, "team": "Falcons"}, {"number": 2, "team": "Owls", "time": "-"}
    assert export(room, *people).returncode == 0
    assert {key: row["status"] for key, row in room.rows().items()} == {
        "2": "missing",
        "9": "graded",
    }
    assert room.uploaded() == {"9": "6.3", "2": ""}


def test_a_teams_files_are_no_attempt_of_that_participant(room):
    room.store({"2": result()}, lms="moodle", name="Student 02")
    room.store({"2": result(square=0)}, digest="2", lms="moodle", name="Team B")
    assert {key: row["total"] for key, row in room.rows().items()} == {"2": "7", "2 (Team B)": "4"}


def test_a_changed_name_is_matched_by_its_identifier(room):
    room.store({"7": result(square=0)}, lms="moodle", name="Former Name")
    assert export(room, {"number": 7, "name": "Quite Other"}).returncode == 0
    room.store({"7": result()}, digest="2", lms="moodle", name="Quite Other")
    assert {key: row["total"] for key, row in room.rows().items()} == {"7": "7"}


def test_the_worksheet_keeps_the_sections_of_the_roster_before(room):
    room.store({"7": result()}, lms="moodle", name="Student 07")
    room.enrol("name,email,section\nStudent 07,S7@example.invalid,Tue")
    export(room, {"number": 7})
    assert room.rows()["7"]["section"] == "Tue"
