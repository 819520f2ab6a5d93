"""Score the pairs that share much of what is rare.

A fingerprint's weight is its size times its rarity, so weights are in full lines of code that only
two submissions have. A pair's score is the higher of two, each from 0 to 1: one for sharing nearly
everything, and one for sharing some functions.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .profile import Profile
from .rarity import Rarity, caution

FLAGGED = 0.5
LISTED = 0.15  # lower scores are not kept
# Set on real learners' code, so that no independent pair among them is flagged.
WHOLE_DOUBT = 2.5  # in how many functions a submission must share a line, even if it shares all
COINCIDENCE = 2.5  # what one function may share, and that count for nothing
FUNCTIONS_DOUBT = 3.0  # the least that functions must share beyond that
_NEARLY_ALL, _MUCH = 0.9, 20
_AT_ONCE = 100  # submissions, which bounds the memory


class Match(NamedTuple):
    """How much of a submission is also in other work. Both are positions among the profiles."""

    source: int
    other: int
    as_a_whole: float
    by_functions: float

    @property
    def score(self) -> float:
        return max(self.as_a_whole, self.by_functions)


def matches(profiles: Sequence[Profile], rarity: Rarity, count: int) -> Iterator[Match]:
    """Of each of the first `count`, which are the class, with any work, itself included."""
    who_has = _has(profiles, rarity).T.tocsr()
    for start in range(0, count, _AT_ONCE):
        some = profiles[start : min(start + _AT_ONCE, count)]
        as_a_whole, by_functions = _scores(some, rarity, who_has)
        for row, other in np.argwhere(np.maximum(as_a_whole, by_functions) >= LISTED).tolist():
            scores = float(as_a_whole[row, other]), float(by_functions[row, other])
            yield Match(start + row, other, *scores)


def _scores(some: Sequence[Profile], rarity: Rarity, who_has: csr_array) -> list[np.ndarray]:
    """Each has a row for each of `some`, and a column for each piece of work."""
    ends = np.cumsum([0, *(len(profile.questions) for profile in some)])
    units = np.concatenate([profile.units + end for profile, end in zip(some, ends, strict=False)])
    columns = rarity.columns(np.concatenate([profile.prints for profile in some]))
    weights = np.concatenate([profile.sizes * rarity.of(profile) for profile in some])
    is_extra = np.concatenate([profile.is_extra for profile in some])
    own = np.bincount(units, np.where(is_extra, 0, weights), ends[-1])
    answering = np.concatenate([rarity.answering(profile) for profile in some])
    adding = _ones(np.arange(ends[-1]), ends, ends[-1])  # a submission's units together

    def by_unit(weights: np.ndarray) -> csr_array:
        matrix = csr_array((weights, (units, columns)), (ends[-1], len(rarity.prints)))
        matrix.eliminate_zeros()
        return matrix

    shared = by_unit(weights) @ who_has
    unit_of_each = np.repeat(np.arange(ends[-1]), np.diff(shared.indptr))

    def total(values: np.ndarray) -> np.ndarray:
        each = csr_array((values, shared.indices, shared.indptr), shared.shape)
        return np.asarray((adding @ each).toarray(), float)

    care = caution(rarity.class_size)
    extras = (adding @ by_unit(np.where(is_extra, weights, 0)) @ who_has).toarray()
    share = share_of(total(shared.data), (adding @ own)[:, None] + extras)
    # The lines of one function go together, so it takes several to show anything.
    spread = total(np.minimum(shared.data, 1))
    as_a_whole = share**care * spread / (spread + WHOLE_DOUBT * care**0.5)
    beyond = total(beyond_coincidence(shared.data, own[unit_of_each], answering[unit_of_each]))
    return [as_a_whole.round(3), (beyond / (beyond + FUNCTIONS_DOUBT * care)).round(3)]


def beyond_coincidence(shared: np.ndarray, own: np.ndarray, answering: np.ndarray) -> np.ndarray:
    """For each unit. Half of a long function says much less than all of a short one."""
    beyond = shared * share_of(shared, own) - COINCIDENCE * caution(answering)
    return np.asarray(np.maximum(beyond, 0))


def share_of(shared: np.ndarray, own: np.ndarray) -> np.ndarray:
    """At most 1, although extras can take what is shared past a unit's own weight."""
    return np.asarray(np.divide(shared, own, np.ones_like(shared), where=shared < own))


def nearly_within(
    profiles: Sequence[Profile], others: Sequence[Profile], rarity: Rarity
) -> np.ndarray:
    """Whether each has much code, and nearly all of it in each of `others`, however common."""
    sizes = [np.where(profile.is_extra, 0, profile.sizes) for profile in profiles]
    own = _has(profiles, rarity)
    own.data = np.concatenate(sizes)
    least = np.maximum([_NEARLY_ALL * each.sum() for each in sizes], _MUCH)
    return np.asarray((own @ _has(others, rarity).T).toarray() >= least[:, None])


def _has(profiles: Sequence[Profile], rarity: Rarity) -> csr_array:
    """A row for each, with a 1 for each of its fingerprints."""
    columns = rarity.columns(np.concatenate([profile.prints for profile in profiles]))
    ends = np.cumsum([0, *(len(profile.prints) for profile in profiles)])
    return _ones(columns, ends, len(rarity.prints))


def _ones(columns: np.ndarray, ends: np.ndarray, width: int) -> csr_array:
    """Row `n` has a 1 in each of `columns[ends[n] : ends[n + 1]]`."""
    return csr_array((np.ones(len(columns), "f4"), columns, ends), (len(ends) - 1, width))
