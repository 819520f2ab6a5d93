"""The example data lab, built, with a notebook whose scores are known."""

import shutil

from autograder.course.assignment import Assignment
from autograder.course.template import notebook_cells
from tests.engine.doors import ROOT, autograder
from tests.engine.subjects.lab import edited


class Bikes:
    def __init__(self, folder):
        self.root = shutil.copytree(ROOT / "examples/bikes", folder / "course")
        autograder("build", "--course", self.root, "-o", folder / "dist")
        self.handout = folder / "dist/bikes/handout.zip"
        self.bundle = folder / "dist/bikes/autograder.zip"
        self.assignment = Assignment(self.root, "bikes")
        self.solved = notebook_cells(self.assignment.master, (), solved=True)
        # The first slip breaks every later value, and the second breaks `gap` as well.
        self.partly_right = edited(
            self.solved,
            ("days = days.dropna()", "days.dropna()"),
            ('rides="mean"', 'rides="sum"'),
            ('xlabel="Predicted rides", ', ""),
        )
        self.scores = {
            "cleaning": 0,
            "weekends": 1,
            "summary": 0,
            "weekend_gap": 1,
            "model": 2,
            "plot": 1,
        }
