"""The pairs and clusters of one comparison."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..gradebook.comparison import Comparison
from ..reports.text import how_many
from .profile import Profile
from .rarity import Rarity
from .scoring import FLAGGED, Match, matches, nearly_within
from .sources import Gathered

_UNFLAGGED_EACH = 5  # pairs that are kept for one submission


class Findings:
    def __init__(self, gathered: Gathered) -> None:
        self.gathered, self.sources, self.notes = gathered, gathered.sources, list(gathered.notes)
        self.count = sum(bool(source.attempt) for source in self.sources)
        self.profiles = [Profile.of(gathered.read(n)) for n in range(len(self.sources))]
        teams = self._teams()
        if grouped := sum(size for size in Counter(teams[: self.count]).values() if size > 1):
            self.notes.append(f"{grouped} submissions were not compared within their own group.")
        self.rarity = Rarity(self.profiles, teams, self.count, gathered.has_template)
        self.pairs = self._pairs()  # the highest score first
        self.flagged = [pair for pair in self.pairs if pair.score >= FLAGGED]
        self.notes += self._widespread()

    @property
    def scope(self) -> str:
        others = len(self.sources) - self.count
        said = how_many(self.count, "submission")
        if others == 1:
            return f"{said}, and {self.sources[-1].label}"
        return f"{said}, and {others} others" if others else said

    @property
    def comparison(self) -> Comparison:
        attempts = tuple(source.attempt for source in self.sources[: self.count])
        return Comparison(len(self.flagged), attempts)

    def _teams(self) -> list[int]:
        holders: dict[str, int] = {}
        links = [
            (position, holders.setdefault(person, position))
            for position, source in enumerate(self.sources)
            for person in source.people
        ]
        return _components(links, len(self.sources))

    def _pairs(self) -> list[Match]:
        best: dict[frozenset[int], Match] = {}
        for match in matches(self.profiles, self.rarity, self.count):
            if self.sources[match.source].people.isdisjoint(self.sources[match.other].people):
                both = frozenset((match.source, match.other))
                if both not in best or match.score > best[both].score:
                    best[both] = match
        kept, unflagged = [], Counter[int]()
        for match in sorted(best.values(), key=lambda each: (-each.score, *in_order(each))):
            if match.score < FLAGGED:
                unflagged[match.source] += 1
            if match.score >= FLAGGED or unflagged[match.source] <= _UNFLAGGED_EACH:
                kept.append(match)
        return kept

    def clusters(self) -> list[list[int]]:
        """Three or more that flagged pairs join, the largest first."""
        labels = _components([in_order(pair) for pair in self.flagged], len(self.sources))
        members: dict[int, list[int]] = {}
        for position, label in enumerate(labels):
            members.setdefault(label, []).append(position)
        return sorted((some for some in members.values() if len(some) > 2), key=len, reverse=True)

    def _widespread(self) -> list[str]:
        """What many have flags nobody, so a leaked solution would otherwise go unmentioned."""
        known = [n for n in range(self.count, len(self.sources)) if not self.sources[n].summary]
        if not known:
            return []
        others = [self.profiles[position] for position in known]
        within = nearly_within(self.profiles[: self.count], others, self.rarity)
        flagged, counts = {in_order(pair) for pair in self.flagged}, Counter[int]()
        for source, column in np.argwhere(within).tolist():
            if (source, known[column]) not in flagged:
                counts[known[column]] += 1
        return [
            f"{count} submissions have nearly nothing that {self.sources[other].label} lacks. They "
            "are not flagged, since many wrote alike: it may be the only way to answer, or it may "
            "have got around."
            for other, count in counts.most_common()
            if count > 1
        ]


def in_order(pair: Match) -> tuple[int, int]:
    """By name, and outside work last. The order says nothing about who wrote first."""
    return min(pair.source, pair.other), max(pair.source, pair.other)


def _components(links: Sequence[tuple[int, int]], count: int) -> list[int]:
    first, second = np.array(links, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), (first, second)), (count, count))
    labels: list[int] = connected_components(graph, directed=False)[1].tolist()
    return labels
