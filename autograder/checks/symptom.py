"""A known mistake's verdict on one case as plain data: all of it that a diagnosis compares."""

import numpy as np
from msgspec import Struct

from ..results import Outcome
from .case import PASSED, Verdict
from .failure import Evidence


class Symptom(Struct, frozen=True, array_like=True):
    outcome: Outcome
    key: str
    shape: tuple[int, ...] | None
    values: bytes
    tolerance: float


def symptom_of(verdict: Verdict) -> Symptom | None:
    """None for a pass."""
    if (evidence := verdict.evidence) is None:
        return None
    if evidence.values is None:
        return Symptom(verdict.outcome, evidence.key, None, b"", 0)
    values, tolerance = evidence.values.astype("<f8"), float(evidence.tolerance)
    return Symptom(verdict.outcome, evidence.key, values.shape, values.tobytes(), tolerance)


def verdict_of(symptom: Symptom | None) -> Verdict:
    if symptom is None:
        return PASSED
    shape = symptom.shape
    values = None if shape is None else np.frombuffer(symptom.values, "<f8").reshape(shape)
    return Verdict(symptom.outcome, Evidence(symptom.key, values, symptom.tolerance))
