"""Sum up an answer's wrong outputs, so that staff can be shown who else has the same."""

import hashlib
import math
from collections.abc import Mapping

import numpy as np

from ..results import SHOWS_OUTPUT, Symptom
from .case import Case, Verdict
from .diagnosis import is_telling
from .failure import Evidence

_NOISY = 1e-3  # with more tolerance than this for its size, a value is a statistic of a sample
_FREQUENCIES = np.array([[math.e], [math.sqrt(2)]])


def symptom_of(verdicts: Mapping[Case, Verdict]) -> Symptom | None:
    """None unless each failure has an output or an error to show."""
    failed = sorted((case.id, v.evidence) for case, v in verdicts.items() if v.evidence)
    if not failed or any(evidence.outcome not in SHOWS_OUTPUT for _, evidence in failed):
        return None
    exact, numbers = hashlib.sha256(), []
    for case, evidence in failed:
        coarse, values = _apart(evidence)
        exact.update(ascii((case, evidence.outcome, evidence.key, evidence.shape, coarse)).encode())
        numbers.append(values)
    joined = np.concatenate(numbers)
    # Two fixed mixtures of all the numbers, which rounding errors move only a little.
    first, second = np.sin(_FREQUENCIES * np.arange(1, joined.size + 1) ** 2) @ joined
    sketch = round(float(first), 5), round(float(second), 5)
    return Symptom(exact.hexdigest()[:16], sketch, any(is_telling(e) for _, e in failed))


def _apart(evidence: Evidence) -> tuple[object, np.ndarray]:
    """What must be equal, and what must be near."""
    is_finite = np.isfinite(evidence.values)
    values = np.where(is_finite, evidence.values, 0)
    largest = float(np.abs(values).max(initial=0))
    if largest <= evidence.tolerance:
        return int(is_finite.sum()), np.zeros(0)
    if values.size == 1 and evidence.tolerance > _NOISY * largest:
        return round(math.log2(largest)), np.zeros(0)
    return int(is_finite.sum()), np.append(values / largest, math.log(largest))
