"""What a handout knows in place of the reference: outputs recorded when it was built."""

from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from ..checks.case import Case, Verdict
from ..checks.collect import collect
from ..checks.diagnosis import Known
from ..checks.failure import Evidence
from ..checks.recording import Recording
from ..checks.suite import Exercise
from ..course.model import Question, Rules
from ..results import Hint, Outcome
from ..work import Cell

KIT_FILE = "recorded.msgpack"
PUBLIC = "public"  # the folder of public checks, which holds one folder named after the assignment


class Symptom(Struct, frozen=True, array_like=True):
    """How a known mistake fails one public case."""

    outcome: Outcome
    key: str
    shape: tuple[int, ...] | None
    values: bytes
    tolerance: float

    @classmethod
    def of(cls, outcome: Outcome, evidence: Evidence) -> "Symptom":
        if evidence.values is None:
            return cls(outcome, evidence.key, None, b"", 0)
        values = evidence.values.astype("<f8")
        return cls(outcome, evidence.key, values.shape, values.tobytes(), float(evidence.tolerance))

    def verdict(self) -> Verdict:
        values = (
            None if self.shape is None else np.frombuffer(self.values, "<f8").reshape(self.shape)
        )
        return Verdict(self.outcome, Evidence(self.key, values, self.tolerance))


class RecordedMistake(Struct, frozen=True):
    hint: Hint
    any_error: bool
    symptoms: dict[str, Symptom]  # by case id

    def verdict(self, case: Case) -> Verdict:
        symptom = self.symptoms.get(case.id)
        return symptom.verdict() if symptom else Verdict(Outcome.PASSED)


class Kit(Struct, frozen=True):
    """Read only by the copy of this module that is built into the same handout."""

    name: str
    questions: tuple[Question, ...]
    rules: Rules
    template: tuple[Cell, ...]
    provided: frozenset[str]  # top-level names beside the notebook
    provided_files: tuple[str, ...]
    numpy: str  # the release that grades
    pace: float
    recordings: dict[str, Recording]  # by case id
    mistakes: dict[str, list[RecordedMistake]]  # by question id

    def exercises(self, runtime: Path) -> list[Exercise]:
        cases = collect(runtime / PUBLIC / self.name, self.rules.seed)
        return [
            Exercise(
                question,
                [case for case in cases if case.check.question == question.id],
                lambda case: self.recordings[case.id],
                partial(self._known, question.id),
                self.pace,
            )
            for question in self.questions
            if not question.written
        ]

    def _known(self, question_id: str) -> list[Known]:
        return [Known(m.hint, m.any_error, m.verdict) for m in self.mistakes[question_id]]


def read_kit(runtime: Path) -> Kit:
    return msgspec.msgpack.decode((runtime / KIT_FILE).read_bytes(), type=Kit)
