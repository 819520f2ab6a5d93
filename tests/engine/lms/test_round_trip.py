"""From each LMS's download to its upload, through the command line."""

import pytest

from tests.engine.doors import ROOT, autograder, grades
from tests.engine.intake.samples import notebook, write
from tests.engine.lms.downloads import (
    LMSS,
    as_csv,
    commas,
    download,
    roster,
    roster_rows,
    student_id,
    uploaded,
)

RIGHT = (ROOT / "solutions/cnn/master.py").read_bytes()
ONE_ANSWER = notebook(
    "conv_output_shape = 0",
    "import numpy as np",
    "def softmax(z):\n    e = np.exp(z - z.max(1, keepdims=True))\n"
    "    return e / e.sum(1, keepdims=True)",
)
HANDED_IN = {1: RIGHT, 2: ONE_ANSWER, 3: b"%PDF-1.7"}  # and student 4 is absent
SAVED = {  # separator and encoding
    "canvas": (";", "utf-8-sig"),
    "moodle": (",", "utf-8-sig"),
    "blackboard": ("\t", "utf-16"),
    "brightspace": (",", "utf-8"),
}


def graded(tmp_path, lms, handed_in, roster_bytes):
    write(tmp_path, {"all.zip": download(lms, handed_in), "roster.csv": roster_bytes})
    autograder(
        "grade",
        tmp_path / "all.zip",
        "-o",
        tmp_path / "out",
        "--roster",
        tmp_path / "roster.csv",
        "--jobs",
        1,
    )
    return grades(tmp_path / "out")


def export(tmp_path, lms, *flags, **options):
    paths = ["--roster", tmp_path / "roster.csv", "-o", tmp_path / "upload.csv"]
    return autograder("export", tmp_path / "out", "--to", lms, *paths, *flags, **options)


@pytest.mark.parametrize("lms", LMSS)
def test_round_trip(tmp_path, lms):
    rows = roster_rows(lms, [1, 2, 3, 4], {3: "55", 4: "EX"})
    saved = as_csv(commas(rows) if lms == "canvas" else rows, *SAVED[lms])
    table = graded(tmp_path, lms, HANDED_IN, saved)
    absent = "004" if lms == "brightspace" else student_id(lms, 4)
    assert {student: row["status"] for student, row in table.items()} == {
        student_id(lms, 1): "graded",
        student_id(lms, 2): "graded",
        student_id(lms, 3): "unreadable",
        absent: "missing",
    }
    export(tmp_path, lms, "--allow-unmarked")
    assert uploaded(lms, tmp_path / "upload.csv", *SAVED[lms]) == {
        1: "94",
        2: "3",
        3: "55",
        4: "EX",
    }


def test_a_gradescope_export_goes_to_canvas(tmp_path):
    graded(tmp_path, "gradescope", {2: ONE_ANSWER}, roster("canvas", [1, 2]))
    export(tmp_path, "canvas", "--allow-unmarked")
    assert uploaded("canvas", tmp_path / "upload.csv") == {1: "", 2: "3"}


def test_an_unmatched_submission_keeps_its_row_and_stops_the_export(tmp_path):
    assert (
        graded(tmp_path, "canvas", {2: ONE_ANSWER}, roster("canvas", [1]))["4802"]["total"] == "3"
    )
    refused = export(tmp_path, "canvas", "--allow-unmarked", status=2)
    assert "4802" in refused.stderr
    assert not (tmp_path / "upload.csv").exists()
