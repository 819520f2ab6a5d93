"""Synthetic downloads and rosters in each LMS's shape. Student n is called "Student 0n"."""

import csv
import io
import re
from datetime import datetime

from tests.engine.intake.samples import zipped

LMSS = ("canvas", "moodle", "blackboard", "brightspace")  # those that take an upload
WHEN = datetime(2024, 9, 20, 13, 12)


def student_id(lms, n):
    """The value of `student` in grades.csv."""
    first = {"canvas": 4800, "moodle": 700, "brightspace": 91000, "gradescope": 5000}
    return f"st_{n:02}" if lms == "blackboard" else str(first[lms] + n)


def attempt(lms, n, files, when=WHEN, late=False):
    """The entries of a download for one attempt; `files` maps names to contents."""
    who, name = student_id(lms, n), f"Student {n:02}"
    if lms == "canvas":
        head = f"{n:02}student_{'LATE_' * late}{who}"
        first = int(f"{when:%m%d%H%M}{n:04}0")
        return {f"{head}_{first + i}_{file}": files[file] for i, file in enumerate(files)}
    extra = {}
    if lms == "moodle":
        head = f"{name}_{who}_assignsubmission_file/"
    elif lms == "blackboard":
        head = f"Lab_3_{who}_attempt_{when:%Y-%m-%d-%H-%M-%S}_"
        extra[head[:-1] + ".txt"] = f"Name: {name} ({who})\r\nAssignment: Lab_3\r\n".encode()
    elif lms == "brightspace":
        head = f"{who}-3301 - {name} - {when:%b %d, %Y} {when.hour % 12 or 12}{when:%M %p}/"
    else:
        head = f"assignment_77_export/submission_{who}/"
    return extra | {head + file: data for file, data in files.items()}


def gradescope_entry(n, members=None, when=WHEN):
    people = "".join(
        f"  - :name: Student {m:02}\n    :sid: '00{m}'\n    :email: st_{m:02}@example.edu\n"
        for m in ([n] if members is None else members)
    )
    return (
        f"submission_{student_id('gradescope', n)}:\n  :submitters:{'' if people else ' []'}\n"
        f"{people}  :created_at: {when:%Y-%m-%d %H:%M:%S}.123456000 -07:00\n"
        "  :results:\n    output: 'one\n\n'\n...\n"
    )


def entries(lms, notebooks, filename="cnn.ipynb"):
    """A whole download's entries, from (student number, notebook bytes) pairs."""
    notebooks, files = dict(notebooks), {}
    for n, data in notebooks.items():
        files |= attempt(lms, n, {filename: data})
    if lms == "brightspace":
        files["index.html"] = b"<html></html>"
    if lms == "gradescope":
        metadata = "---\n" + "".join(map(gradescope_entry, notebooks))
        files["assignment_77_export/submission_metadata.yml"] = metadata.encode()
    return files


def download(lms, notebooks):
    """The bytes of the zip."""
    return zipped(entries(lms, notebooks))


def roster_rows(lms, numbers, cells=None, title="CNN", maximum=100):
    """`cells` maps a student's number to what the assignment's column already holds."""
    top = {
        "canvas": [
            f"Student|ID|SIS User ID|SIS Login ID|Section|Essay (11)|{title} (12)|Current Score",
            "||||||Manual Posting|",
            f"    Points Possible|||||10.00|{maximum:.2f}|(read only)",
        ],
        "moodle": [
            "Identifier|Full name|Email address|Status|Grade|Maximum Grade|Grade can be changed"
            "|Last modified (submission)|Last modified (grade)|Feedback comments"
        ],
        "blackboard": [
            "Last Name|First Name|Username|Student ID|Availability|Total [Total Pts: up to 110 "
            f"Score] ¦10|Essay [Total Pts: 10 Score] ¦11|{title} [Total Pts: {maximum} Score] ¦12"
        ],
        "brightspace": [
            "OrgDefinedId|Username|Last Name|First Name|Essay Points Grade <Numeric MaxPoints:10>"
            f"|{title} Points Grade <Numeric MaxPoints:{maximum} Weight:5>|End-of-Line Indicator"
        ],
    }[lms]
    for n in numbers:
        who, cell, login = student_id(lms, n), (cells or {}).get(n, ""), f"st_{n:02}"
        row = {
            "canvas": f"{n:02}, Student|{who}|00{n}|{login}|A|7.50|{cell}|75.00",
            "moodle": f"Participant {who}|Student {n:02}|{login}@example.edu|Submitted|{cell}"
            f"|{maximum:.2f}|Yes|Friday, 20 September 2024, 1:12 PM|-|",
            "blackboard": f"{n:02}|Student|{login}|00{n}|Yes|7.50|7.50|{cell}",
            "brightspace": f"#00{n}|#{login}|{n:02}|Student|7.5|{cell}|#",
        }
        top.append(row[lms])
    if lms == "canvas":
        top.append(f"Student, Test|4999||{'ab' * 20}|A|||")
    return [[cell.replace("¦", "|") for cell in line.split("|")] for line in top]


def commas(rows):
    """With decimal commas."""
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def roster(lms, numbers, **options):
    """The bytes of the LMS's export of its gradebook."""
    return as_csv(roster_rows(lms, numbers, **options))


def uploaded(lms, path, separator=",", encoding="utf-8-sig"):
    """The assignment's cell in an upload, by student number."""
    with path.open(encoding=encoding, newline="") as stream:
        _, *rows = csv.reader(stream, delimiter=separator)
    who, grade = {"canvas": (3, -1), "moodle": (2, 4), "blackboard": (2, -1)}.get(lms, (1, -2))
    return {int(row[who].split("_")[1].split("@")[0]): row[grade] for row in rows}
