"""Each LMS's download is recognised as it comes."""

from datetime import datetime, timedelta, timezone

import pytest

from autograder.intake.dates import read_date
from autograder.intake.discover import discover
from autograder.intake.submission import Member
from autograder.limits import Limits
from tests.engine.intake.samples import (
    BLANK,
    FULL,
    HALF,
    STUBS,
    F,
    G,
    code,
    intake,
    notebook,
    write,
    zipped,
)
from tests.engine.lms.downloads import (
    LMSS,
    WHEN,
    attempt,
    download,
    entries,
    gradescope_entry,
    student_id,
)

NOVEMBER = datetime(2024, 11, 2, 15, 41)
ALL = [*LMSS, "gradescope"]


def found(tmp_path, files):
    return discover([write(tmp_path, files)], Limits())


@pytest.mark.parametrize("lms", ALL)
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    "way", ["zip", "unpacked", "wrapped", "zipped again", "zip in a folder", "both"]
)
def test_as_it_comes(tmp_path, lms, count, way):
    notebooks = dict(list({1: FULL, 2: HALF, 3: b"<html>"}.items())[:count])
    files = entries(lms, notebooks)
    wrapped = {f"week 3/{name}": data for name, data in files.items()}
    layout = {
        "unpacked": files,
        "wrapped": wrapped | {"roster.csv": "id"},
        "zipped again": {"all.zip": zipped(wrapped | {"__MACOSX/._week 3": ""})},
        "both": wrapped | {"all.zip": zipped(files)},
    }.get(way, {"all.zip": zipped(files)})
    path = write(tmp_path, layout) / ("all.zip" * (way in ("zip", "zipped again")))
    works = intake(path)
    assert list(works) == [student_id(lms, n) for n in notebooks]
    assert {(s.lms, s.notes) for s in discover([path], Limits())} == {(lms, ())}
    assert code(works[student_id(lms, 1)]) == [F, G]
    assert count == 1 or "web page" in works[student_id(lms, 3)]


@pytest.mark.parametrize("lms", ALL)
def test_a_download_named_piece_by_piece(tmp_path, lms):
    files = entries(lms, {1: FULL, 2: HALF})
    files |= attempt(lms, 3, {"lab.ipynb": notebook("import aid"), "aid.py": F})
    folder = write(tmp_path, files) / ("assignment_77_export" * (lms == "gradescope"))
    assert discover(list(folder.iterdir()), Limits()) == discover([folder], Limits())


@pytest.mark.parametrize("lms", ALL)
def test_a_students_zip_and_helper_inside_a_download(tmp_path, lms):
    files = entries(
        lms, {1: zipped({"lab.ipynb": FULL, "../x": ""}), 2: zipped({"a.ipynb": FULL})}, "a.zip"
    )
    files |= attempt(lms, 3, {"lab.ipynb": notebook("from aid import f"), "aid.py": F})
    one, two, three = intake(write(tmp_path, {"all.zip": zipped(files)}) / "all.zip").values()
    assert "points outside" in one
    assert code(two) == [F, G]
    assert three.helpers == {"aid.py": F}


@pytest.mark.parametrize("lms", ["blackboard", "brightspace", "canvas"])
def test_the_latest_attempt_is_graded_whole(tmp_path, lms):
    # Brightspace writes these as 1159 AM and 112 PM.
    files = attempt(lms, 1, {"lab.ipynb": FULL, "aid.py": G}, WHEN.replace(hour=11, minute=59))
    files |= attempt(lms, 1, {"lab.ipynb": notebook("import aid", F)}, WHEN, late=True)
    submission = max(found(tmp_path, files), key=lambda each: (each.order, each.submitted_at))
    assert (submission.late, submission.submitted_at) == (
        (True, None) if lms == "canvas" else (None, WHEN)
    )
    (work,) = intake(tmp_path).values()
    assert (code(work), work.helpers) == (["import aid", F], {})


def test_canvas_attempts_in_two_downloads_do_not_mix(tmp_path):
    first = attempt("canvas", 1, {"lab.ipynb": FULL, "aid.py": G})
    second = attempt("canvas", 1, {"lab-1.ipynb": HALF}, WHEN + timedelta(1))
    write(tmp_path, {"a.zip": zipped(second), "b.zip": zipped(first)})
    (work,) = intake(tmp_path / "a.zip", tmp_path / "b.zip").values()
    assert code(work) == [F, STUBS[1]]


def test_a_canvas_reupload_stands_even_with_fewer_answers(tmp_path):
    files = attempt("canvas", 1, {"lab.ipynb": FULL, "lab-1.ipynb": HALF})
    (work,) = intake(write(tmp_path, files)).values()
    assert work.notes == ("lab-1.ipynb was graded, not lab.ipynb (older).",)


def test_canvas_files_of_one_attempt(tmp_path):
    files = {"lab.ipynb": notebook("import aid", F), "lab-1.ipynb": BLANK, "aid-2.py": G}
    (work,) = intake(write(tmp_path, attempt("canvas", 1, files))).values()
    assert (work.filename, work.helpers) == ("lab.ipynb", {"aid.py": G})


@pytest.mark.parametrize(
    ("entry", "lms", "student", "name", "late"),
    [
        ("onestudent_LATE_4821_99310_lab-1.ipynb", "canvas", "4821", "onestudent", True),
        ("студент_4821_99310_2024_01_lab.ipynb", "canvas", "4821", "студент", False),
        ("शर्माप्रिया_4821_99310_lab.ipynb", "canvas", "4821", "शर्माप्रिया", False),
        ("นักเรียน_LATE_4821_99310_lab.ipynb", "canvas", "4821", "นักเรียน", True),
        ("e\u0301le\u0300ve_4821_99310_lab.ipynb", "canvas", "4821", "e\u0301le\u0300ve", False),
        ("team_3_4821_99310_lab.ipynb", "canvas", "4821", "team_3", False),
        ("one_student_7_12_lab.ipynb", "canvas", "7", "one_student", False),
        ("one_2021_99310_lab.ipynb", "canvas", "2021", "one", False),
        ("LATE_anon_aB3xZ_99310_lab.ipynb", "canvas", "aB3xZ", "", True),
        ("one_late_4821_text.html", "canvas", "4821", "one", True),
        ("Student 01_701_assignsubmission_file_/a/lab.ipynb", "moodle", "701", "Student 01", None),
        ("Student 01_701_assignsubmission_file_lab.ipynb", "moodle", "701", "Student 01", None),
        (
            "Participant_701_assignsubmission_onlinetext/a.html",
            "moodle",
            "701",
            "Participant",
            None,
        ),
        ("Default group_assignsubmission_file/a.py", "moodle", *["Default group"] * 2, None),
        ("Lab_3_st.01_attempt_2024-09-20-13-12-00_a_b.ipynb", "blackboard", "st.01", "", None),
        (
            "12-34 - Student-One A - Sep 20, 2024 112 PM - a - b.py",
            "brightspace",
            "12",
            "Student-One A",
            None,
        ),
        (
            "12-34 - Team 1 - Student 01- 20 September 2024 1312/a.py",
            "brightspace",
            "12",
            "Student 01",
            None,
        ),
        ("lab_2024_09_20T22_35_01_123456.zip", "", "lab_2024_09_20T22_35_01_123456", "", None),
        ("lab_2024_11_20T22_35_11_123456.zip", "", "lab_2024_11_20T22_35_11_123456", "", None),
        ("submission_1/lab.ipynb", "", "submission_1", "", None),
    ],
)
def test_names(tmp_path, entry, lms, student, name, late):
    (one,) = found(tmp_path, {entry: FULL})
    assert (one.lms, one.student, one.name, one.late) == (lms, student, name, late)


@pytest.mark.parametrize(
    "stems", [("hw_1_2_a", "hw_1_2_b"), ("a_2024_1_lab", "b_2024_2_lab"), ("a", "b", "c_12_34_lab")]
)
def test_numbers_in_plain_names_do_not_make_a_canvas_download(tmp_path, stems):
    assert tuple(s.student for s in found(tmp_path, {f"{s}.ipynb": FULL for s in stems})) == stems


def test_strays_beside_a_download_keep_their_rows(tmp_path):
    files = {"all.zip": download("canvas", {1: FULL, 2: FULL}), "emailed.ipynb": FULL, "x.pdf": ""}
    assert [s.student for s in found(tmp_path, files)] == ["4801", "4802", "emailed", "x"]


def test_a_blackboard_attempt_without_files_has_a_row(tmp_path):
    assert intake(write(tmp_path, attempt("blackboard", 1, {}))) == {"st_01": "It holds no files."}


def test_gradescope_groups_times_and_gaps(tmp_path):
    metadata = gradescope_entry(1, [1, 2]) + gradescope_entry(3, []) + gradescope_entry(4)
    metadata += "submission_5005:\n  :submitters: [\n"
    files = entries("gradescope", dict.fromkeys([1, 3, 5, 6], FULL))
    files["assignment_77_export/submission_metadata.yml"] = metadata
    group, nobody, no_files, damaged, unlisted = found(tmp_path, files)
    assert group.members == (
        Member("001", "Student 01", "st_01@example.edu"),
        Member("002", "Student 02", "st_02@example.edu"),
    )
    zone = timezone(timedelta(hours=-7))
    assert group.submitted_at == WHEN.replace(microsecond=123456, tzinfo=zone)
    assert (nobody.members, no_files.files, unlisted.student) == ((), (), "5006")
    assert "could not be read" in damaged.notes[0]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Sep 20, 2024 112 PM", WHEN),
        ("September 20, 2024 1205 AM", datetime(2024, 9, 20, 0, 5)),
        ("Sep 20, 2024 1205 PM", datetime(2024, 9, 20, 12, 5)),
        ("20 sept. 2024 1312", WHEN),
        ("20. September 2024, 13:12", WHEN),
        ("3 de marzo de 2024 905", datetime(2024, 3, 3, 9, 5)),
        ("2024-09-20 1312", WHEN),
        ("lauantai, 2. marraskuuta 2024, 15.41", NOVEMBER),
        ("sobota, 2 listopada 2024, 15:41", NOVEMBER),
        ("суббота, 2 ноября 2024, 15:41", NOVEMBER),
        ("Sobota, 2. listopadu 2024, 15.41", NOVEMBER),
        ("2 Kasım 2024, Cumartesi, 3:41 ÖS", NOVEMBER),
        ("2024年 11月 2日(土曜日) 15:41", NOVEMBER),
        ("2024. november 2., szombat, 15:41", NOVEMBER),
        ("mardi 5 novembre 2024, 15:41", NOVEMBER.replace(day=5)),
        ("utorak, 1. listopada 2024., 15:41", NOVEMBER.replace(month=10, day=1)),
        ("Saturday, 2 November 2567, 3:41 PM", None),
        ("2024-11-02 15:41:59", NOVEMBER),
        ("2 lip 2024 1541", None),
        ("2 Smarch 2024, 15:41", None),
        ("November 2024, 15:41", None),
        ("01-02-2024 1312", None),
        ("Sep 31, 2024 112 PM", None),
    ],
)
def test_dates(text, when):
    assert read_date(text) == when


def test_a_download_among_many_loose_notebooks_is_still_a_class(tmp_path):
    files = {f"late{n}.ipynb": FULL for n in range(8)}
    files["download.zip"] = zipped(entries("canvas", {1: FULL, 2: FULL}))
    students = intake(write(tmp_path, files)).keys()
    assert len(students) == 10
    assert "download" not in students
