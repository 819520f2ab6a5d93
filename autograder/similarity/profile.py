"""A reading without its text, small enough to hold for a whole class."""

import numpy as np
from msgspec import Struct

from .answers import Reading


class Profile(Struct, frozen=True):
    """Each fingerprint counts once, where it first stands.

    A unit is one function, or else the rest of an answer.
    """

    prints: np.ndarray
    sizes: np.ndarray
    is_extra: np.ndarray  # see `Kind`
    units: np.ndarray  # of each fingerprint, from 0
    questions: list[str]  # of each unit

    @classmethod
    def of(cls, reading: Reading) -> "Profile":
        units: dict[tuple[str, str], int] = {}
        entries: dict[int, tuple[float, bool, int]] = {}
        for found in reading.found:
            passage = found.passage
            unit = units.setdefault((found.question, passage.function), len(units))
            entry = passage.size / len(passage.prints), passage.kind.is_extra, unit
            for fingerprint in passage.prints:
                entries.setdefault(fingerprint, entry)
        sizes, is_extra, numbers = np.array(list(entries.values())).reshape(-1, 3).T
        prints = np.fromiter(entries, np.int64, len(entries))
        questions = [question for question, _ in units]
        return cls(prints, sizes.astype("f4"), is_extra > 0, numbers.astype("i4"), questions)

    @property
    def answered(self) -> set[str]:
        return {self.questions[unit] for unit in np.unique(self.units[~self.is_extra])}

    def by_unit(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.units, weights, len(self.questions))
