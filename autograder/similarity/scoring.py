"""Weigh each fingerprint by how few have it, and score the pairs that share much of that weight.

Weights are in full lines of code that only two submissions have. A pair's score is the higher of
two, each from 0 to 1: one for copying nearly everything, and one for copying some functions.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from .answers import Found, Reading

FLAGGED = 0.5
LISTED = 0.15  # lower scores are not kept
# docs/similarity.md says what the next four were measured on.
WHOLE_DOUBT = 2.5  # the least that a whole submission must share, even if that is all it has
COINCIDENCE = 2.5  # what one function may share, and that count for nothing
FUNCTIONS_DOUBT = 3.0  # the least that functions must share beyond that
_LARGE_CLASS = 50  # in a smaller one, what few have may yet be the usual way, so more is asked
_MANY = 0.25  # what this share of everyone has weighs nothing
_FEWEST_TO_BE_MANY = 5
_HANDED_OUT = 0.34  # where the template is unknown, what more than this share have is taken for it
_NEARLY_ALL, _MUCH = 0.9, 20
_AT_ONCE = 100  # submissions, which bounds the memory


def unit_of(found: Found) -> tuple[str, str]:
    """One function, or else the rest of an answer."""
    return found.question, found.passage.function


class Profile(Struct, frozen=True):
    """A reading without its text. Each fingerprint counts once, where it first stands."""

    prints: np.ndarray
    sizes: np.ndarray
    is_extra: np.ndarray  # see `Kind`
    units: np.ndarray  # numbered from 0; see `unit_of`

    @classmethod
    def of(cls, reading: Reading) -> "Profile":
        numbers: dict[tuple[str, str], int] = {}
        entries: dict[int, tuple[float, bool, int]] = {}
        for found in reading.found:
            passage, unit = found.passage, numbers.setdefault(unit_of(found), len(numbers))
            entry = passage.size / len(passage.prints), passage.kind.is_extra, unit
            for fingerprint in passage.prints:
                entries.setdefault(fingerprint, entry)
        sizes, is_extra, units = np.array(list(entries.values())).reshape(-1, 3).T
        prints = np.fromiter(entries, np.int64, len(entries))
        return cls(prints, sizes.astype("f4"), is_extra > 0, units.astype("i4"))


class Match(NamedTuple):
    """How much of a submission is also in other work. Both are positions among the profiles."""

    source: int
    other: int
    as_a_whole: float
    by_functions: float

    @property
    def score(self) -> float:
        return max(self.as_a_whole, self.by_functions)


class Index:
    def __init__(
        self, profiles: Sequence[Profile], teams: Sequence[int], has_template: bool
    ) -> None:
        """The work of one team counts once towards making a passage common."""
        self._profiles = profiles
        everything = np.concatenate([profile.prints for profile in profiles])
        self._prints, columns = np.unique(everything, return_inverse=True)
        ends = np.cumsum([0, *(len(profile.prints) for profile in profiles)])
        self._columns = np.split(columns, ends[1:-1])
        has = _ones(columns, ends, len(self._prints))
        members = _ones(np.array(teams), np.arange(len(teams) + 1), max(teams) + 1).T
        self._holders = np.bincount((members @ has).tocoo().col, minlength=len(self._prints))
        self.everyone = len(set(teams))
        self._rarities = _rarity(self._holders, self.everyone)
        if not has_template:
            self._rarities[self._holders > _HANDED_OUT * self.everyone] = 0
        self._caution = max(math.log(_LARGE_CLASS) / math.log(self.everyone + 1), 1)
        self._who_has = has.T.tocsr()

    def holders(self, prints: np.ndarray) -> np.ndarray:
        return np.asarray(self._holders[np.searchsorted(self._prints, prints)])

    def rarities(self, prints: np.ndarray) -> np.ndarray:
        return np.asarray(self._rarities[np.searchsorted(self._prints, prints)])

    def nearly_within(self, other: int, count: int) -> list[int]:
        """Those of the first `count` that have much code, and nearly all of it in `other`."""
        is_theirs = np.zeros(len(self._prints), bool)
        is_theirs[self._columns[other]] = True
        found = []
        for source, profile in enumerate(self._profiles[:count]):
            sizes = profile.sizes * ~profile.is_extra
            shared = sizes[is_theirs[self._columns[source]]].sum()
            if shared >= max(_NEARLY_ALL * sizes.sum(), _MUCH):
                found.append(source)
        return found

    def matches(self, count: int) -> Iterator[Match]:
        """Of each of the first `count`, which are the class, with any work, itself included."""
        for start in range(0, count, _AT_ONCE):
            yield from self._matches(range(start, min(start + _AT_ONCE, count)))

    def _matches(self, sources: range) -> Iterator[Match]:
        profiles = [self._profiles[source] for source in sources]
        ends = np.cumsum([0, *(profile.units.max(initial=0) + 1 for profile in profiles)])
        rows = np.concatenate([p.units + end for p, end in zip(profiles, ends, strict=False)])
        columns = np.concatenate([self._columns[source] for source in sources])
        weights = np.concatenate([p.sizes for p in profiles]) * self._rarities[columns]
        is_extra = np.concatenate([profile.is_extra for profile in profiles])
        own = np.bincount(rows, np.where(is_extra, 0, weights), ends[-1])  # by unit

        def by_unit(weights: np.ndarray) -> csr_array:
            units = csr_array((weights, (rows, columns)), (ends[-1], len(self._prints)))
            units.eliminate_zeros()
            return units

        shared = by_unit(weights) @ self._who_has
        adding = _ones(np.arange(ends[-1]), ends, ends[-1])  # a submission's units together

        def total(values: np.ndarray) -> np.ndarray:
            each = csr_array((values, shared.indices, shared.indptr), shared.shape)
            return np.asarray((adding @ each).toarray(), float)

        extras = (adding @ by_unit(weights * is_extra) @ self._who_has).toarray()
        share = _share(total(shared.data), (adding @ own)[:, None] + extras) ** self._caution
        # The lines of one function go together, so it takes several to show anything.
        spread = total(np.minimum(shared.data, 1))
        as_a_whole = (share * spread / (spread + WHOLE_DOUBT * self._caution**0.5)).round(3)
        own_of_each = np.repeat(own, np.diff(shared.indptr))
        in_functions = total(self.beyond_coincidence(shared.data, own_of_each))
        by_functions = (in_functions / (in_functions + FUNCTIONS_DOUBT * self._caution)).round(3)
        for row, other in np.argwhere(np.maximum(as_a_whole, by_functions) >= LISTED).tolist():
            scores = float(as_a_whole[row, other]), float(by_functions[row, other])
            yield Match(sources[row], other, *scores)

    def beyond_coincidence(self, shared: np.ndarray, own: np.ndarray) -> np.ndarray:
        """For each unit. Half of a long function says much less than all of a short one."""
        beyond = shared * _share(shared, own) - COINCIDENCE * self._caution
        return np.asarray(np.maximum(beyond, 0))


def _share(shared: np.ndarray, own: np.ndarray) -> np.ndarray:
    """At most 1, although extras can take what is shared past a submission's own weight."""
    return np.asarray(np.divide(shared, own, np.ones_like(shared), where=shared < own))


def _ones(columns: np.ndarray, ends: np.ndarray, width: int) -> csr_array:
    """Row `n` has a 1 in each of `columns[ends[n] : ends[n + 1]]`."""
    return csr_array((np.ones(len(columns), "f4"), columns, ends), (len(ends) - 1, width))


def _rarity(holders: np.ndarray, everyone: int) -> np.ndarray:
    """1 for what only two have, falling to 0 for what many have."""
    many = max(_MANY * everyone, _FEWEST_TO_BE_MANY)
    rarity = 1 - np.log(np.maximum(holders - 1, 1)) / math.log(many)
    return np.array(np.maximum(rarity, 0), "f4")
