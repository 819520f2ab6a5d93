"""How rare each fingerprint is, among the students who answered the same question."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .profile import Profile

_MANY = 0.25  # what this share has weighs nothing
_FEW = 5  # others; in the smallest class, it takes this many to make something weigh nothing
_HANDED_OUT = 0.34  # where the template is unknown, what more than this share have is taken for it
_LARGE_CLASS = 50


class Rarity:
    """Blank submissions, and work from elsewhere that has no such answer, make nothing rarer."""

    def __init__(
        self, profiles: Sequence[Profile], teams: Sequence[int], count: int, has_template: bool
    ) -> None:
        """The first `count` are the class. The work of one team counts once."""
        by_team: dict[int, list[Profile]] = {}
        for profile, team in zip(profiles, teams, strict=True):
            by_team.setdefault(team, []).append(profile)
        held = {
            team: np.unique(np.concatenate([p.prints for p in own]))
            for team, own in by_team.items()
        }
        self.prints, self._holders = np.unique(np.concatenate([*held.values()]), return_counts=True)
        in_class = set(teams[:count])
        theirs = self.columns(np.concatenate([held[team] for team in in_class]))
        self._classmates = np.bincount(theirs, minlength=len(self.prints))
        answered = {(teams[n], question) for n in range(count) for question in profiles[n].answered}
        self._answering = Counter(question for _, question in answered)
        self._outsiders = len(by_team) - len(in_class)
        self._has_template = has_template
        self.class_size = len({team for team, _ in answered})

    def columns(self, prints: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.prints, prints)

    def holders(self, prints: Sequence[int]) -> list[int]:
        found: list[int] = self._holders[self.columns(np.array(prints))].tolist()
        return found

    def answering(self, profile: Profile) -> np.ndarray:
        """For each of its units, how many in the class answered that question."""
        return np.array([self._answering[question] for question in profile.questions], int)

    def of(self, profile: Profile) -> np.ndarray:
        """For each of its fingerprints: 1 if only two have it, falling to 0 if many have."""
        columns, answering = self.columns(profile.prints), self.answering(profile)[profile.units]
        classmates = self._classmates[columns]
        anywhere = _falling(self._holders[columns], answering + self._outsiders)
        rarities = np.array(np.minimum(_falling(classmates, answering), anywhere), "f4")
        if not self._has_template:
            rarities[classmates > _HANDED_OUT * self.class_size] = 0
        return rarities


def caution(students: np.ndarray | int) -> np.ndarray:
    """How much more to ask of a match: among few, what only two have may yet be the usual way."""
    return np.asarray(np.maximum(math.log(_LARGE_CLASS) / np.log1p(np.maximum(students, 1)), 1))


def _falling(holders: np.ndarray, among: np.ndarray) -> np.ndarray:
    others, many = np.maximum(holders - 1, 1), np.maximum(_MANY * among, _FEW)
    # Each line of one usual way counts, and in a large class some two choose the same usual ways.
    damping = np.minimum(_FEW / others, 1)
    return np.asarray(np.maximum(1 - np.log(others) / np.log(many), 0) * damping)
