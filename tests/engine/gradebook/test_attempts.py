"""Downloads come again and in any order, and the latest attempt still counts."""

import os
import zipfile

import pytest

from tests.engine.gradebook.classroom import CANVAS_ROSTER, HALF_RIGHT, RIGHT, script
from tests.engine.intake.samples import zipped

OTHER = "def bubble_sort(items):\n    return sorted(items)\n"
NEXT_WEEKS = 'def double(x):\n    return 2 * x\ngrader.check("halve")\ngrader.check("root")\n'
FIRST_AND_SECOND = {
    "canvas": ("one_101_9001_sums.py", "one_101_9007_sums-1.py"),
    "blackboard": tuple(f"Sums_s01_attempt_2026-03-0{day}-10-00-00_sums.py" for day in (1, 2)),
    "brightspace": tuple(f"7-3 - Student 01 - Mar 1, 2026 {t} PM/sums.py" for t in (1259, 105)),
    "moodle": ("Student 01_7_assignsubmission_file/sums.py",) * 2,
}


def totals(room):
    return {student: row["total"] for student, row in room.rows().items()}


def dated(path, day):
    os.utime(path, (1.7e9 + 86400 * day,) * 2)
    return path


@pytest.mark.parametrize("lms", FIRST_AND_SECOND)
@pytest.mark.parametrize("order", ["aba", "ba"])
def test_the_resubmission_stands(room, lms, order):
    first, second = FIRST_AND_SECOND[lms]
    room.download("a.zip", {first: script(HALF_RIGHT)}, day=1)
    room.download("b.zip", {second: script(RIGHT)}, day=2)
    for name in order:
        run = room.grade(f"{name}.zip")
        assert run.returncode == 0, run.stderr
    ((student, row),) = room.rows().items()
    assert (row["total"], "attempt 2 of 2" in room.page(student)) == ("7", True)
    # Only the dates in Moodle's zips tell their order, so staff confirm it if it is not as given.
    assert ("Unclear which" in row["attention"]) == ((lms, order) == ("moodle", "ba"))


def test_the_first_download_again_unpacked_is_no_new_attempt(room):
    path = FIRST_AND_SECOND["moodle"][0]
    room.grade(room.download("a.zip", {path: script(HALF_RIGHT)}))
    assert (
        "7 (Student 01)        4 -> 7"
        in room.grade(room.download("b.zip", {path: script()})).stdout
    )
    with zipfile.ZipFile(room.folder / "a.zip") as archive:
        archive.extractall(room.inbox)
    assert "0 done now" in room.grade().stdout
    assert totals(room) == {"7": "7"}


@pytest.mark.parametrize("order", ["ab", "ba", "aba"])
def test_an_extension_granted_in_canvas_outlasts_an_older_download(room, order):
    room.configure({"late_percent": 50})
    room.download("a.zip", {"one_LATE_101_9001_sums.py": script()}, day=1)
    room.download("b.zip", {"one_101_9001_sums.py": script()}, day=2)
    for name in order:
        room.grade(f"{name}.zip")
    assert (room.rows()["101"]["final"], "Several attempts" in room.report()) == ("7", False)


def test_attempts_that_cannot_be_ordered_hold_the_export_until_staff_choose(room):
    room.enrol(CANVAS_ROSTER)
    path = "Student 01_7_assignsubmission_file/sums.py"
    room.download("a.zip", {path: script(HALF_RIGHT)})
    room.grade("a.zip", room.download("b.zip", {path: script()}))
    assert "nothing shows which" in room.export("canvas", CANVAS_ROSTER, "--allow-unmarked").stderr
    room.mark("7", "@attempt", text="1", reason="asked the student")
    assert room.export("canvas", CANVAS_ROSTER, "--allow-unmarked").returncode == 0
    assert room.uploaded()["101"] == "4"
    room.grade(room.download("c.zip", {path: script(why="A third.")}))
    assert "Changed after" in room.export("canvas", CANVAS_ROSTER, "--allow-unmarked").stderr


def test_plain_files_are_ordered_by_their_dates(room):
    dated(room.hand_in("a", HALF_RIGHT), 1)
    room.hand_in("b")
    room.grade()
    room.grade(dated(room.write("late/a.py", script()), 3))
    room.grade()
    assert (room.rows()["a"]["total"], "Unclear" in room.report()) == ("7", False)
    room.grade(dated(room.write("found/a.py", script("def double(x): return 0")), 2))
    assert (room.rows()["a"]["total"], "dated earlier" in room.report()) == ("7", True)


def test_a_file_that_is_put_back_in_its_place_counts_again(room):
    for day, code in enumerate([RIGHT, HALF_RIGHT, RIGHT]):
        dated(room.hand_in("a", code), day)
        room.grade()
    assert totals(room) == {"a": "7"}
    assert "2 attempts" in room.report()


@pytest.mark.parametrize("name", ["sums-submission", "work"])
def test_one_name_in_two_students_folders_gives_two_rows(room, name):
    for who, code in [("ann", RIGHT), ("bob", HALF_RIGHT), ("bob", HALF_RIGHT), ("ann", RIGHT)]:
        (room.folder / who).mkdir(exist_ok=True)
        (room.folder / who / f"{name}.zip").write_bytes(zipped({"sums.py": script(code)}))
        room.grade(f"{who}/{name}.zip")
    assert totals(room) == {name: "7", f"{name} (bob)": "4"}


def test_namesakes_keep_their_rows_when_one_folder_is_graded_again(room):
    for folder, code in [("monday", RIGHT), ("tuesday", HALF_RIGHT)]:
        for student in ("s1", folder[0]):
            room.write(f"{folder}/{student}.py", script(code))
    room.grade("monday", "tuesday")
    room.write("tuesday/s1.py", script("def double(x): return 0"))
    room.grade("tuesday")
    assert totals(room) == {"m": "7", "s1 (monday)": "7", "s1 (tuesday)": "0", "t": "4"}


@pytest.mark.parametrize("other", [OTHER, NEXT_WEEKS])
def test_another_assignments_download_is_refused(room, other):
    def download(name, first_id, texts):
        files = {f"s_{101 + n}_{first_id + n}_hw.py": text for n, text in enumerate(texts)}
        return room.download(name, files)

    room.grade(download("ours.zip", 9001, [script()] * 3))
    before = (room.out / "grades.csv").read_bytes()
    refused = room.grade(download("theirs.zip", 9501, [other, other, script()]))
    assert (refused.returncode, "another assignment" in refused.stderr) == (2, True)
    assert "0 done now" in room.grade("ours.zip").stdout
    assert (room.out / "grades.csv").read_bytes() == before

    assert room.grade(download("slip.zip", 9601, [other, script(), script()])).returncode == 0
    held = room.export("canvas", CANVAS_ROSTER, "--allow-unmarked").stderr
    assert "Unclear which attempt counts: 1 (101)" in held
