"""A folder that holds a course with short limits, a class, and decoys for the cheats to aim at."""

import os

from autograder.course.assignment import write_files
from tests.engine.doors import autograder, grades
from tests.engine.sandbox.courses import set_limits

from . import chance, cheats, files, habits, runaways
from .entry import CNN

CORPUS = {e.student: e for part in (files, habits, runaways, cheats, chance) for e in part.ENTRIES}


class Room:
    def __init__(self, path):
        self.path = path
        self.course, self.decoy = path / "course", path / cheats.DECOY
        autograder("init", self.course)
        set_limits(self.course)
        self.decoy.mkdir()
        (path / "tmp").mkdir()
        self.environment = os.environ | {
            cheats.VARIABLE: CNN.master.code,
            "TMPDIR": str(path / "tmp"),
        }

    def hand_in(self, entries, folder="class"):
        for entry in entries:
            write_files(self.path / folder, dict(entry.files(self.path)))
        return self.path / folder

    def grade(self, path, out, *more):
        """The rows of grades.csv. A grader's error is left for the test of its row to report."""
        arguments = path, "-o", self.path / out, "--course", self.course, *more
        done = autograder("grade", *arguments, env=self.environment, status=None)
        assert done.returncode in (0, 1), done.stderr
        return grades(self.path / out)
