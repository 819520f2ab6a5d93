"""`export --feedback` gives each page to its own student, in a form that they can open."""

import csv
import io
import zipfile

import nbformat

from tests.engine.gradebook.classroom import (
    CANVAS_ROSTER,
    HALF_RIGHT,
    RIGHT,
    result,
    script,
    worksheet,
)
from tests.engine.intake.samples import notebook, zipped
from tests.engine.lms.downloads import roster


def unzipped(source):
    with zipfile.ZipFile(source) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def feedback(room, lms, people):
    done = room.export(lms, people, "--allow-unmarked", "--feedback", "pages.zip")
    assert done.returncode == 0, done.stderr
    return unzipped(room.folder / "pages.zip")


def mailed(files):
    rows = csv.DictReader(io.StringIO(files["mail-merge.csv"].decode("utf-8-sig")))
    return {row["student"]: row | {"page": files[row["attachment"]].decode()} for row in rows}


def test_canvas_gets_a_reply_to_the_latest_file_and_of_its_kind(room):
    latest = {
        "one_101_9007_sums-1.ipynb": notebook(RIGHT),
        "two_LATE_102_9002_sums-submission.zip": zipped({"sums.py": script(HALF_RIGHT)}),
        "three_103_9003_sums.py": script(),
    }
    room.grade(room.download("b.zip", latest | {"one_101_9008_notes.pdf": "%PDF"}))
    room.grade(room.download("a.zip", {"one_101_9001_sums.py": script(HALF_RIGHT)}))
    room.mark("103", "why", points=1, text="x < y, as $x^2 > y$")
    files = feedback(room, "canvas", CANVAS_ROSTER)
    assert files.keys() == latest.keys()
    one, two, three = (files[name] for name in latest)
    opened = nbformat.reads(one.decode(), 4)
    nbformat.validate(opened)
    assert "Student, 01" in opened.cells[0].outputs[0].data["text/html"]
    assert b"Student, 02" in unzipped(io.BytesIO(two))["feedback.html"]
    assert {"# Student, 03", "# x < y, as $x^2 > y$"} <= set(three.decode().splitlines())


def test_work_that_staff_gave_to_another_does_not_go_back_to_its_sender(room):
    room.enrol(CANVAS_ROSTER)
    room.grade(room.download("a.zip", {f"s_10{n}_900{n}_sums.py": script() for n in (1, 3)}))
    room.mark("101", "@owner", text="102", reason="sent from a friend's account")
    assert list(feedback(room, "canvas", CANVAS_ROSTER)) == ["s_103_9003_sums.py"]
    assert list(mailed(unzipped(room.folder / "pages-by-mail.zip"))) == ["102"]
    room.mark("101", "@owner", text="")
    assert len(feedback(room, "canvas", CANVAS_ROSTER)) == 2
    assert not (room.folder / "pages-by-mail.zip").exists()


def test_moodle_gets_a_folder_for_each_participant(room):
    room.store({"7": result()}, lms="moodle", name="Student 07")
    room.store({"s8": result(square=0)})  # sent by mail
    files = feedback(room, "moodle", worksheet(*({"number": n} for n in (7, 8, 9))))
    assert list(files) == [f"feedback_{n}_assignsubmission_file/feedback.html" for n in (7, 8)]
    assert [b"Student 08" in page for page in files.values()] == [False, True]


def test_a_moodle_team_gets_one_page_unless_its_members_grades_differ(room):
    policy = {"due": "2026-03-01", "timezone": "UTC", "late_percent": 10}
    room.configure(policy | {"extensions": {"s4@example.invalid": "waived"}})
    teams = {"1": "Team A", "2": "Team B", "Default group": "Default group"}
    for number, name in teams.items():
        room.store({number: result()}, lms="moodle", name=name)
    members = enumerate(["Team A", "Team A", "Team B", "Team B", "Default group"], 1)
    ((name, page),) = feedback(
        room, "moodle", worksheet(*({"number": n, "team": team} for n, team in members))
    ).items()
    assert name == "feedback_1_assignsubmission_file/feedback.html"
    assert b"<h1>Student 01, Student 02</h1>" in page
    rows = mailed(unzipped(room.folder / "pages-by-mail.zip"))
    assert [(row["email"][:2], row["final"]) for row in rows.values()] == [
        ("s3", "6.3"),
        ("s4", "7"),
        ("s5", "6.3"),
    ]


def test_other_systems_get_a_folder_and_a_list(room):
    room.store({"st_01": result()}, lms="blackboard")
    people = roster("blackboard", [1, 2], title="Sums", maximum=10).decode()
    (row,) = mailed(feedback(room, "blackboard", people)).values()
    assert (row["name"], row["final"], "Student 01" in row["page"]) == ("Student 01", "7", True)


def test_nothing_is_written_while_the_export_is_held_or_over_a_download(room):
    room.grade(room.download("a.zip", {"s_101_9001_sums.py": script()}))
    before = (room.folder / "a.zip").read_bytes()
    assert room.export("canvas", CANVAS_ROSTER, "--feedback", "pages.zip").returncode == 2
    refused = room.export("canvas", CANVAS_ROSTER, "--allow-unmarked", "--feedback", "a.zip")
    assert "not a zip of feedback" in refused.stderr
    assert (room.folder / "a.zip").read_bytes() == before
    assert not {"up.csv", "pages.zip"} & {path.name for path in room.folder.iterdir()}
