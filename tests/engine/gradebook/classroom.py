"""A tiny course and a synthetic class, for tests of the gradebook and its pages."""

import csv
import json
import re
import subprocess
import zipfile
from contextlib import contextmanager

from msgspec.structs import replace

from autograder.course.assignment import load_assignment
from autograder.gradebook.adoption import adopt
from autograder.gradebook.arrivals import register
from autograder.gradebook.marking import current, record
from autograder.gradebook.records import Item
from autograder.gradebook.store import Gradebook
from autograder.gradebook.worksheet import date_attempts, keep_roster
from autograder.intake.roster import read_roster
from autograder.intake.submission import Submission
from autograder.reports.outputs import write_outputs
from autograder.results import CheckResult, Detail, Outcome, QuestionResult, Result, Status
from autograder.work import Cell, Work
from tests.engine.doors import BIN, autograder, grades
from tests.engine.intake.samples import zipped

MASTER = """\
# %% [markdown]
# # Sums

# %% [markdown] question="double" points=4 names=["double"]
# ## Doubling

# %%
def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION

# %% [markdown] question="square" points=3 names=["square"]
# ## Squaring

# %%
def square(x):
    # BEGIN SOLUTION
    return x * x
    # END SOLUTION

# %% [markdown] question="why" points=3
# ## Why is $x^2$ never negative?

# %% [markdown] model_answer="why"
# MODEL ANSWER: the two signs cancel.
#
# - (2) Treats negative numbers
# - (1) Treats zero
"""
CHECK = '''\
import pytest
from autograder.checks import expect_close

@pytest.mark.share(1)
def test_value(student, reference):
    """It gives the right value."""
    expect_close(student.NAME(5), reference.NAME(5))
'''
RIGHT = "def double(x):\n    return x + x\n\ndef square(x):\n    return x**2\n"
HALF_RIGHT = RIGHT.replace("x**2", "x")
CANVAS_ROSTER = """\
Student,ID,SIS Login ID,Section,Sums (77)
    Points Possible,,,,10
"Student, 01",101,s01,A,
"Student, 02",102,s02,A,
"Student, 03",103,s03,A,EX
"""


MOODLE_HEADINGS = (
    "Identifier,Full name,Email address,Status,{}Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)


def script(code=RIGHT, why="The signs cancel."):
    return f"# %%\n{code}\n# %% [markdown]\n# **Your answer to `why`:**\n#\n# {why}\n"


def worksheet(*rows):
    """Each row is a dict of `number` and whatever differs from the usual."""
    teams = any("team" in row for row in rows)
    text = MOODLE_HEADINGS.format("Group," if teams else "")
    for row in rows:
        number, time = row["number"], row.get("time", "Monday, 2 March 2026, 9:00 AM")
        cells = [f"Participant {number}", row.get("name", f"Student {number:02}")]
        cells += [f"s{number}@example.invalid", row.get("status", "Submitted for grading -  - ")]
        cells += [row["team"]] if teams else []
        cells += [row.get("grade", ""), "10.00", "Yes", time, row.get("graded", "-"), "A comment"]
        text += ",".join(f'"{cell}"' for cell in cells) + "\n"
    return text


def result(double=4, square=3, why="The signs cancel.", hint=None, **fields):
    def question(name, points, earned, hidden):
        passed = earned == points
        detail = None if passed else Detail(f"{name}(5)", f"{name.upper()} DETAIL")
        outcome = Outcome.PASSED if passed else Outcome.WRONG_VALUE
        check = CheckResult(
            "It gives the right value.", hidden, points, earned or 0, outcome, detail
        )
        return QuestionResult(name, points, earned, (check,), None if passed else hint)

    questions = question("double", 4, double, False), question("square", 3, square, True)
    fields = {"protections": ("Landlock", "seccomp")} | fields
    return Result(Status.GRADED, questions=questions, answers={"why": why}, **fields)


class Classroom:
    def __init__(self, folder):
        self.folder, self.course, self.out = folder, folder / "course", folder / "out"
        self.inbox = folder / "inbox"
        self.inbox.mkdir()
        self.write("course/solutions/sums/master.py", MASTER)
        for name in ("double", "square"):
            self.write(f"course/tests/sums/test_{name}.py", CHECK.replace("NAME", name))
        self.configure()

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text, "utf-8")
        return self.folder / path

    def configure(self, policy=None, **otter):
        ours = {"assignments": {"sums": {"policy": policy or {}}}}
        config = otter | {"plugins": [{"autograder.otter_plugin.Plugin": ours}]}
        self.write("course/otter_config.json", json.dumps(config))

    def hand_in(self, student, code=RIGHT, why="The signs cancel."):
        return self.write(f"inbox/{student}.py", script(code, why))

    def download(self, name, files, day=None):
        """A zip whose entries bear the `day` of March 2026 on which it was made, or no date."""
        date = (2026, 3, day, 12, 0, 0) if day else (1980, 1, 1, 0, 0, 0)
        entries = {zipfile.ZipInfo(path, date): text for path, text in files.items()}
        (self.folder / name).write_bytes(zipped(entries))
        return name

    def edit(self, path, old, new):
        text = (self.course / path).read_text("utf-8")
        assert old in text
        self.write(f"course/{path}", text.replace(old, new))

    def run(self, *arguments):
        return autograder(*arguments, cwd=self.folder, status=None)

    def grade(self, *arguments):
        return self.run("grade", *(arguments or [self.inbox]), "-o", "out", "--course", "course")

    @contextmanager
    def book(self):
        with Gradebook(self.out, create=True) as book:
            adopt(book, load_assignment(self.course, None))
            yield book

    def store(self, results, *, digest="1", cells=None, images=None, **identity):
        """Put made-up results in the gradebook, by student, as `grade` would."""
        work = Work("sums.ipynb", cells or (Cell("code", RIGHT),), images=images or {})
        with self.book() as book:
            for given in register(book, [Submission(s, digest, **identity) for s in results]):
                book.save(book.setup, given.attempt, work, results[given.student], False)
            write_outputs(book)

    def enrol(self, text):
        with self.book() as book:
            keep_roster(book, read_roster(self.write("roster.csv", text)))
            date_attempts(book)

    def mark(self, student, item, who="marker 1", **fields):
        with self.book() as book:
            entry = next(e for e in book.entries() if e.student == student)
            target = next((q for q in book.setup.questions if q.id == item), None) or Item(item)
            record(book, [replace(current(entry, target), **{"changed": False} | fields)], who)
            write_outputs(book)

    def rows(self):
        """grades.csv as it is on disk."""
        return grades(self.out)

    def refresh(self):
        with self.book() as book:
            write_outputs(book)
        return self.rows()

    def page(self, student):
        return (self.out / self.rows()[student]["feedback"]).read_text("utf-8")

    def report(self):
        return (self.out / "report.html").read_text("utf-8")

    def export(self, lms, roster, *options):
        path = self.write("export-roster.csv", roster)
        return self.run("export", "out", "--to", lms, "--roster", path, "-o", "up.csv", *options)

    def uploaded(self):
        """The grades in the upload, by the LMS's id."""
        with (self.folder / "up.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        if "Identifier" in rows[0]:
            return {row["Identifier"].split()[1]: row["Grade"] for row in rows}
        return {row["ID"]: row["Sums (77)"] for row in rows}

    @contextmanager
    def reviewing(self, *arguments):
        """Yield the address of a real `autograder review` for each marker, and its process."""
        command = [BIN / "autograder", "review", self.out, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                lines = [server.stdout.readline() for _ in range(arguments.count("--marker") or 1)]
                yield *(re.search(r"https?://\S+", line)[0] for line in lines), server
            finally:
                server.kill()
