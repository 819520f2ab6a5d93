"""The upload gives each grade to its student, and changes nothing else."""

import csv

import pytest

from autograder.errors import UserError
from autograder.gradebook.export import write_upload
from autograder.gradebook.spreadsheet import as_text
from autograder.intake.submission import Submission
from tests.engine.lms.downloads import (
    LMSS,
    as_csv,
    commas,
    roster,
    roster_rows,
    student_id,
    uploaded,
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "upload.csv"


@pytest.fixture
def export(tmp_path, out):
    def run(lms, data, grades, **options):
        (tmp_path / "roster.csv").write_bytes(data)
        pairs = [
            (Submission(student_id(lms, n), "", lms, f"Student {n:02}"), grade)
            for n, grade in grades.items()
        ]
        defaults = {"title": "CNN", "maximum": 100, "column": None, "destination": out}
        return write_upload(lms, tmp_path / "roster.csv", pairs, **defaults | options)

    return run


@pytest.mark.parametrize(
    ("lms", "lines"),
    [
        (
            "canvas",
            [
                "Student,ID,SIS User ID,SIS Login ID,Section,CNN (12)",
                '"01, Student",4801,001,st_01,A,93.25',
            ],
        ),
        (
            "blackboard",
            [
                '"Last Name","First Name","Username","Student ID","CNN [Total Pts: 100 Score] |12"',
                '"01","Student","st_01","001","93.25"',
            ],
        ),
        (
            "brightspace",
            [
                "OrgDefinedId,Username,Last Name,First Name,"
                "CNN Points Grade <Numeric MaxPoints:100 Weight:5>,End-of-Line Indicator",
                "#001,#st_01,01,Student,93.25,#",
            ],
        ),
        (
            "moodle",
            as_csv(r[:-1] for r in roster_rows("moodle", [1], {1: "93.25"})).decode().splitlines(),
        ),
    ],
)
def test_only_identities_and_the_one_column(export, out, lms, lines):
    export(lms, roster(lms, [1]), {1: 93.25})
    assert out.read_text().splitlines() == lines


@pytest.mark.parametrize("lms", LMSS)
def test_nothing_is_erased(export, out, lms):
    cells = {2: "50.00", 3: "EX", 4: "60.00", 5: "70.00", 6: "N/A"}
    grades = {1: 0, 2: 100, 3: 80, 4: None, 6: 10, 9: None}
    upload = export(lms, roster(lms, range(1, 8), cells=cells), grades)
    assert uploaded(lms, out) == cells | {1: "0", 2: "100", 7: ""}
    assert (upload.written, upload.kept) == (2, 5)
    assert [note.split()[0] for note in upload.notes[1:]] == ["An", "Excused,", "Not"]


@pytest.mark.parametrize(
    ("lms", "separator", "encoding", "written", "grade"),
    [
        ("canvas", ";", "cp1252", (";", "utf-8"), "93,5"),
        ("canvas", "\t", "utf-16", (",", "utf-8"), "93.5"),
        ("moodle", ";", "utf-8-sig", (";", "utf-8-sig"), "93,5"),
        ("blackboard", "\t", "utf-16", ("\t", "utf-16"), "93.5"),
        ("blackboard", ";", "utf-8", (",", "utf-8"), "93,5"),
        ("brightspace", ";", "utf-8", (";", "utf-8"), "93,5"),
    ],
)
def test_the_rosters_shape_where_the_lms_reads_it(
    export, out, lms, separator, encoding, written, grade
):
    rows = roster_rows(lms, [1, 2])
    export(lms, as_csv(commas(rows) if separator == ";" else rows, separator, encoding), {1: 93.5})
    assert uploaded(lms, out, *written) == {1: grade, 2: ""}


@pytest.mark.parametrize("lms", ["canvas", "blackboard", "brightspace"])
@pytest.mark.parametrize(
    ("heading", "options"),
    [
        ("Lab 3: CNN", {}),
        ("cnn", {"title": "A network", "name": "cnn"}),
        ("Homework 3", {"column": "homework 3"}),
    ],
)
def test_finding_the_column(export, lms, heading, options):
    assert export(lms, roster(lms, [1], title=heading), {1: 1}, **options).column.startswith(
        heading
    )


@pytest.mark.parametrize("lms", ["canvas", "blackboard", "brightspace"])
@pytest.mark.parametrize(
    ("heading", "options", "cause"),
    [
        ("Homework 3", {}, "(?s)No column.*--column.*Homework 3"),
        ("CNN", {"column": "CNM"}, "No column"),
        ("CNN", {"column": "Total"}, "No column"),
        ("Essay", {"column": "Essay"}, "Several columns"),
    ],
)
def test_an_unclear_column_is_refused(export, out, lms, heading, options, cause):
    with pytest.raises(UserError, match=cause):
        export(lms, roster(lms, [1], title=heading), {1: 1}, **options)
    assert not out.exists()


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_columns_moved_in_a_spreadsheet(export, out, lms):
    export(lms, as_csv([row[::-1] for row in roster_rows(lms, [1])]), {1: 9})
    (row,) = csv.DictReader(out.read_text().splitlines())
    assert row["Grade" if lms == "moodle" else "CNN (12)"] == "9"
    assert lms == "moodle" or list(row)[:2] == ["Student", "ID"]


def test_a_lone_column_is_taken_only_while_it_is_empty(export):
    data = "Student,ID,Section,Homework 3 (12)\nA,4801,x,\nB,4802,x,"
    assert export("canvas", data.encode(), {1: 1}).column == "Homework 3 (12)"
    with pytest.raises(UserError, match="No column"):
        export("canvas", f"{data}5".encode(), {1: 1})


def test_a_new_column_lists_only_those_with_a_grade(export, out):
    data = b"Student,ID,Section\nA,4801,x\nB,4802,x"
    with pytest.raises(UserError, match="no column of grades"):
        export("canvas", data, {1: 1})
    export("canvas", data, {1: 1}, column="CNN")
    assert out.read_text() == "Student,ID,Section,CNN\nA,4801,x,1\n"


@pytest.mark.parametrize("lms", LMSS)
def test_refusals_leave_the_last_upload_alone(export, out, tmp_path, lms):
    out.write_text("earlier")
    data, other = roster(lms, [1]), roster(LMSS[LMSS.index(lms) - 1], [1])
    (tmp_path / "link.csv").symlink_to(tmp_path / "roster.csv")
    for cause, given, grades, options in [
        ("out of 10, but these grades are out of 100", roster(lms, [1], maximum=10), {1: 9}, {}),
        ("not in the roster", data, {1: 9, 2: 9}, {}),
        ("--roster must be", other, {1: 9}, {}),
        ("the roster itself", data, {1: 9}, {"destination": tmp_path / "link.csv"}),
        ("cannot be written", data, {1: 9}, {"destination": out / "inside.csv"}),
    ]:
        with pytest.raises(UserError, match=cause):
            export(lms, given, grades, **options)
    assert (out.read_text(), (tmp_path / "roster.csv").read_bytes()) == ("earlier", data)
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("grade", [-1, 100.5])
def test_what_moodle_would_skip_is_refused(export, grade):
    with pytest.raises(UserError, match=r"701\. Moodle would skip"):
        export("moodle", roster("moodle", [1]), {1: grade})


def test_a_locked_moodle_grade_is_named(export, out):
    upload = export("moodle", roster("moodle", [1]).replace(b",Yes,", b",No,"), {1: 5})
    assert (upload.written, uploaded("moodle", out)) == (0, {1: ""})
    assert "Locked" in upload.notes[-1]


def test_text_stays_text_and_moodle_comments_are_never_altered(export, out):
    rows = roster_rows("moodle", [1, 2])
    rows[2][1], rows[1][-1] = "=1+1", "See my notes, which were a link"
    export("moodle", as_csv(rows), {1: 5})
    assert ",'=1+1," in out.read_text()
    assert out.read_text().splitlines()[0].endswith("Last modified (grade)")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@A1", "\t=1", "\r=1", " =1", "＝1"])
def test_formulas_become_text(text):
    assert as_text(text) == "'" + text
    assert as_text("a" + text) == "a" + text
