"""What a handout knows in place of the reference: outputs recorded when it was built."""

from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from ..checks.collect import collect
from ..checks.diagnosis import KnownMistake
from ..checks.exercise import Exercise
from ..checks.recording import Recording
from ..course.model import Question, Rules
from ..work import Cell

KIT_FILE = "recorded.msgpack"
PUBLIC = "public"  # the folder of public checks, which holds one folder named after the assignment


class Kit(Struct, frozen=True):
    """Read only by the copy of this module that is built into the same handout."""

    name: str
    questions: tuple[Question, ...]
    rules: Rules
    template: tuple[Cell, ...]
    provided: frozenset[str]  # top-level names beside the notebook
    provided_files: tuple[str, ...]
    numpy: str  # the release that grades
    numpy_names: frozenset[str]  # what that has
    installed: frozenset[str]  # the packages that the grader has
    recordings: dict[str, Recording]  # by case id
    mistakes: dict[str, list[KnownMistake]]  # by question id

    def exercises(self, runtime: Path) -> list[Exercise]:
        cases = collect(runtime / PUBLIC / self.name, self.rules)
        return [
            Exercise(
                question,
                [case for case in cases if case.check.question == question.id],
                lambda case: self.recordings[case.id],
                partial(self.mistakes.__getitem__, question.id),
            )
            for question in self.questions
            if not question.written
        ]


def read_kit(runtime: Path) -> Kit:
    return msgspec.msgpack.decode((runtime / KIT_FILE).read_bytes(), type=Kit)
