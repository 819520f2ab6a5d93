"""Whole terms, played against a simple model: no grade and no mark is ever lost.

The commands, files and site are the real ones. Only the grader is not, so that hundreds of steps
take seconds. A kill is a SIGKILL, which a forked command sends itself at one of its SQL statements.
"""

import os
import random
import re
import signal
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

import pytest
from click.testing import CliRunner

from autograder.cli.app import app
from autograder.course.submitted import read
from autograder.course.written import find_answers
from autograder.errors import UserError
from autograder.grading import batch
from autograder.reports.site.app import create_app
from tests.engine.gradebook.classroom import CANVAS_ROSTER, result, script, worksheet

STUDENTS = (101, 102, 103)
STEPS = 80
CHECK = "tests/sums/test_square.py"


def square_points(skill, difficulty):
    return (skill + difficulty) % 4


def grade_batch(assignment, submissions, **_):
    difficulty = int(re.search(r"square\((\d+)\)", (assignment.root / CHECK).read_text())[1])
    for submission in submissions:
        work = read(submission, assignment)
        skill = int(re.search(r"return (\d+)", work.cells[0].source)[1])
        answer = find_answers(work.cells, ["why"], frozenset())["why"]
        yield submission, work, result(square=square_points(skill, difficulty), why=answer)


@dataclass
class Attempt:
    student: int
    serial: int
    skill: int
    answer: str
    graded_at: set = field(default_factory=set)  # the difficulties it may have; None: not graded

    @property
    def time(self):
        return datetime(2026, 3, 1) + timedelta(hours=self.serial)

    def entry(self, lms):
        name = {
            "canvas": f"s_{self.student}_{9000 + self.serial}_sums.py",
            "blackboard": f"Sums_{self.student}_attempt_{self.time:%Y-%m-%d-%H-%M-%S}_sums.py",
            "moodle": f"Student {self.student}_{self.student}_assignsubmission_file/sums.py",
        }
        code = f"def square(x):\n    return {self.skill}\nserial = {self.serial}"
        return name[lms], script(code, self.answer)


class Term:
    def __init__(self, room, lms, seed):
        self.room, self.lms, self.chance, self.serials = room, lms, random.Random(seed), count(1)
        self.in_lms, self.downloads, self.given = {}, [], {student: [] for student in STUDENTS}
        self.difficulty = 5
        self.marks = {student: {} for student in STUDENTS}  # points by answer, latest last
        self.open_pages, self.saves = {}, 0
        for student in STUDENTS:
            self.submit(student)
        self.download()
        self.grade(self.downloads[0])
        team = {"one": "marker 1", "two": "marker 2"}
        self.site = create_app(room.out, team).test_client()

    def command(self, *words):
        done = CliRunner().invoke(app, words)
        assert isinstance(done.exception, SystemExit | UserError | None), done.exception
        return done

    def killed(self, *words):
        """Whether it was, as a command may end first."""
        statements = iter(range(self.chance.randrange(120), -1, -1))
        if (child := os.fork()) == 0:
            try:
                connect = sqlite3.connect

                def doomed(*arguments, **options):
                    db = connect(*arguments, **options)
                    db.set_trace_callback(
                        lambda _: next(statements) or os.kill(os.getpid(), signal.SIGKILL)
                    )
                    return db

                sqlite3.connect = doomed
                self.command(*words)
            finally:
                os._exit(0)
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])

    def counting(self, student):
        return max(self.given[student], key=lambda attempt: attempt.serial)

    def worksheet(self, attempts):
        return worksheet(
            *({"number": a.student, "time": f"{a.time:%A, %d %B %Y, %H:%M}"} for a in attempts)
        )

    def submit(self, student=None):
        student, answer = student or self.chance.choice(STUDENTS), self.chance.choice("AB")
        self.in_lms[student] = Attempt(
            student, next(self.serials), self.chance.randrange(4), answer
        )

    def download(self):
        attempts = list(self.in_lms.values())
        name = f"download{len(self.downloads)}"
        words = [self.room.download(f"{name}.zip", dict(a.entry(self.lms) for a in attempts))]
        if self.lms == "moodle":
            words += ["--roster", str(self.room.write(f"{name}.csv", self.worksheet(attempts)))]
        self.downloads.append((attempts, ["grade", *words, "-o", "out", "--course", "course"]))

    def grade(self, download=None):
        attempts, words = download or self.chance.choice(self.downloads)
        assert self.command(*words).exit_code in (0, 1)
        self.arrive(attempts)
        for attempt in attempts:
            attempt.graded_at = {self.difficulty}

    def arrive(self, attempts):
        for attempt in attempts:
            if attempt not in self.given[attempt.student]:
                self.given[attempt.student].append(attempt)
                attempt.graded_at = {None}

    def kill_grade(self):
        attempts, words = self.chance.choice(self.downloads)
        self.killed(*words)
        if self.stored_attempts() > sum(map(len, self.given.values())):  # all of them, or none
            self.arrive(attempts)
        for attempt in attempts:
            attempt.graded_at.add(self.difficulty)

    def regrade(self):
        self.command("regrade", "out")
        for attempt in (attempt for own in self.given.values() for attempt in own):
            attempt.graded_at = {self.difficulty} | (attempt.graded_at & {None})

    def kill_regrade(self):
        self.killed("regrade", "out")
        for attempt in (attempt for own in self.given.values() for attempt in own):
            attempt.graded_at.add(self.difficulty)

    def edit_check(self):
        old, self.difficulty = self.difficulty, self.chance.randrange(5, 8)
        self.room.edit(CHECK, f"({old})", f"({self.difficulty})")

    def edit_prose(self):
        self.room.edit(CHECK, "import pytest", "import pytest  # so")
        self.room.edit("solutions/sums/master.py", "## Doubling", "## Doubling again")

    def open_page(self):
        marker, student = self.chance.choice(["one", "two"]), self.chance.choice(STUDENTS)
        reply = self.site.get(f"/{marker}/mark/why/{STUDENTS.index(student) + 1}")
        if reply.status_code == 200:
            answer = self.counting(student).answer
            assert f"<p>{answer}</p>" in reply.json["html"]
            self.open_pages[marker] = student, answer, reply.json["mark"]

    def mark(self):
        if not self.open_pages:
            return self.open_page()
        marker = self.chance.choice(sorted(self.open_pages))
        student, answer, seen = self.open_pages.pop(marker)
        self.saves += 1
        points = self.saves / 100
        reply = self.site.post(
            f"/{marker}/save", json=[seen | {"points": points, "changed": False}]
        )
        marks = self.marks[student]
        overtaken = seen["points"] != marks.get(answer, [None, *marks.values()][-1])
        if answer != self.counting(student).answer or overtaken:
            assert reply.status_code != 200
        elif reply.status_code == 200:
            marks.pop(answer, None)
            marks[answer] = points
        else:
            assert None in self.counting(student).graded_at or answer not in marks
        return None

    def stored_attempts(self):
        with self.room.book() as book:
            return sum(len(entry.attempts) for entry in book.entries())

    def compare(self):
        rows = self.room.refresh()
        assert list(rows) == list(map(str, STUDENTS))
        assert self.stored_attempts() == sum(map(len, self.given.values()))
        for student, row in zip(STUDENTS, rows.values(), strict=True):
            attempt, marks = self.counting(student), self.marks[student]
            allowed = [
                ("out_of_date", "")
                if level is None
                else (
                    "graded" if level == self.difficulty else "out_of_date",
                    str(square_points(attempt.skill, level)),
                )
                for level in attempt.graded_at
            ]
            assert (row["status"], row["square"]) in allowed
            if row["square"]:
                points = marks.get(attempt.answer, [None, *marks.values()][-1])
                assert row["why"] == ("" if points is None else f"{points:g}")
                outdated = bool(marks) and attempt.answer not in marks
                assert ("Changed after" in row["attention"]) == outdated
                assert "Squaring" in self.room.page(str(student))

    def export(self):
        """Either it is held, or every grade in it is the model's."""
        lms, people = "canvas", CANVAS_ROSTER.replace("EX", "")
        if self.lms == "moodle":
            lms, people = "moodle", self.worksheet(map(self.counting, STUDENTS))
        path = str(self.room.write("people.csv", people))
        if self.command("export", "out", "--to", lms, "--roster", path, "-o", "up.csv").exception:
            return False
        for student, grade in zip(STUDENTS, self.room.uploaded().values(), strict=True):
            attempt = self.counting(student)
            code = 4 + square_points(attempt.skill, self.difficulty)
            assert float(grade) == pytest.approx(code + self.marks[student][attempt.answer])
        return True


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 3))))
@pytest.mark.parametrize("lms", ["canvas", "blackboard", "moodle"])
def test_a_whole_term(room, monkeypatch, lms, seed):
    monkeypatch.chdir(room.folder)
    monkeypatch.setattr(batch, "grade_batch", grade_batch)
    term = Term(room, lms, seed)
    weights = {term.submit: 3, term.download: 2, term.grade: 3, term.kill_grade: 2}
    weights |= {term.edit_check: 1, term.edit_prose: 1, term.regrade: 1, term.kill_regrade: 1}
    weights |= {term.open_page: 4, term.mark: 8, term.export: 1}
    for step in term.chance.choices(list(weights), list(weights.values()), k=STEPS):
        step()
        term.compare()

    term.download()
    for download in term.chance.sample(term.downloads, len(term.downloads)):
        term.grade(download)
    while any(term.in_lms[student].answer not in term.marks[student] for student in STUDENTS):
        term.mark()
    term.compare()
    assert term.export()
    with room.book() as book:
        kept = {mark.points for number in (1, 2, 3) for _, mark in book.history(number)}
    assert kept >= {points for marks in term.marks.values() for points in marks.values()}
