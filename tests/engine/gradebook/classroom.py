"""A tiny course and a synthetic class, for tests of the gradebook and its pages."""

import json
import re
import subprocess
from contextlib import contextmanager

from msgspec.structs import replace

from autograder.course.assignment import load_assignment
from autograder.gradebook.marking import current, record
from autograder.gradebook.records import Item
from autograder.gradebook.store import Gradebook
from autograder.intake.roster import read_roster
from autograder.intake.submission import Submission
from autograder.reports.outputs import write_outputs
from autograder.results import CheckResult, Detail, Outcome, QuestionResult, Result, Status
from autograder.work import Cell, Work
from tests.engine.doors import BIN, autograder, grades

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
        text = f"# %%\n{code}\n# %% [markdown]\n# **Your answer to `why`:**\n#\n# {why}\n"
        return self.write(f"inbox/{student}.py", text)

    def run(self, *arguments):
        return autograder(*arguments, cwd=self.folder, status=None)

    def grade(self, *arguments):
        return self.run("grade", *(arguments or [self.inbox]), "-o", "out", "--course", "course")

    @contextmanager
    def book(self):
        with Gradebook(self.out, create=True) as book:
            book.adopt(load_assignment(self.course, None))
            yield book

    def store(self, results, *, digest="1", cells=None, **identity):
        """Put made-up results in the gradebook, by student, as `grade` would."""
        work = Work("sums.ipynb", cells or (Cell("code", RIGHT),))
        with self.book() as book:
            given = [Submission(student, digest, **identity) for student in results]
            book.register(given, trust=False)
            for submission in given:
                book.save(book.setup, submission, work, results[submission.student], False)
            write_outputs(book)

    def enrol(self, text):
        with self.book() as book:
            book.keep_roster(read_roster(self.write("roster.csv", text)))

    def mark(self, student, item, who="marker 1", **fields):
        with self.book() as book:
            entry = next(e for e in book.entries() if e.submission.student == student)
            target = next((q for q in book.setup.questions if q.id == item), None) or Item(item)
            record(book, [replace(current(entry, target), **fields)], who)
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

    @contextmanager
    def reviewing(self, *arguments):
        """Yield the address of a real `autograder review`, and its process."""
        command = [BIN / "autograder", "review", self.out, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield re.search(r"http://\S+", server.stdout.readline())[0], server
            finally:
                server.kill()
