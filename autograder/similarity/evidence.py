"""What two pieces of work share, laid out for someone to judge."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from statistics import median

import numpy as np
from msgspec import Struct

from ..reports.notebook_view import Part
from ..reports.text import how_many
from .answers import Found, Reading
from .findings import Findings
from .passages import Kind, words_of
from .scoring import FLAGGED, Match, beyond_coincidence

RARE, COMMON = "rare", "common"
_RARE_FROM = 0.3  # of `Rarity.of`
_NAMED = 4  # names that a reason quotes
_ALSO_SHOWN = 0.5  # the least share of an answer, or of three rare lines, to set it side by side

Spans = dict[tuple[int, int], str]  # RARE or COMMON, by a passage's first and last


class Marked(Struct):
    label: str
    code: bool
    provided: bool
    runs: list[tuple[str, str]]  # of lines or of text, each with its mark or ""


class Section(Struct):
    question: str
    reasons: list[str]
    sides: list[list[Marked]]


class Evidence(Struct):
    """Its sides are those of `Match.source` and `Match.other`."""

    sections: list[Section]  # the weightiest first
    notebooks: list[list[Marked]]


class _Weights(Struct):
    shared: float = 0
    own: float = 0
    beyond: float = 0  # see `beyond_coincidence`


class Weigher:
    def __init__(self, findings: Findings, match: Match) -> None:
        rarity, read = findings.rarity, findings.gathered.read
        self._holders, self._match = rarity.holders, match
        self._own, self._other = read(match.source), read(match.other)
        profile, other = findings.profiles[match.source], findings.profiles[match.other]
        rarities, is_shared = rarity.of(profile), np.isin(profile.prints, other.prints)
        in_both = zip(profile.prints[is_shared].tolist(), rarities[is_shared].tolist(), strict=True)
        self._rarity: dict[int, float] = dict(in_both)
        counting = [each for each in self._rarity.values() if each]
        # What a large cluster shares is less rare, and is still the reason for its flags.
        self._rare_from = min(median(counting or [1]), _RARE_FROM)
        weights = profile.sizes * rarities
        shared = profile.by_unit(np.where(is_shared, weights, 0))
        whole = profile.by_unit(np.where(profile.is_extra, 0, weights))
        beyond = beyond_coincidence(shared, whole, rarity.answering(profile))
        self._weights: defaultdict[str, _Weights] = defaultdict(_Weights)
        for unit, question in enumerate(profile.questions):
            self._weights[question].shared += shared[unit]
            self._weights[question].own += whole[unit]
            self._weights[question].beyond += beyond[unit]
        is_core = ~profile.is_extra
        self._share = weights[is_core & is_shared].sum() / (weights[is_core].sum() or 1)

    @property
    def questions(self) -> list[str]:
        """Those with something to read, the weightiest first."""
        found = [
            (each.beyond, each.shared, question)
            for question, each in self._weights.items()
            if each.beyond or each.shared >= _ALSO_SHOWN * max(each.own, 3 * self._rare_from)
        ]
        return [question for *_, question in sorted(found, reverse=True)]

    @property
    def reason(self) -> str:
        match, questions = self._match, self.questions
        if match.as_a_whole >= min(FLAGGED, match.by_functions):
            return f"{self._share:.0%} of what is unusual in one of them is also in the other."
        named = [f"`{question}`" for question in questions if self._weights[question].beyond]
        return f"Much of what is unusual in {', '.join(named)} is the same in both."

    def evidence(self) -> Evidence:
        notebooks = [self._whole(reading) for reading in (self._own, self._other)]
        sections = [self._section(question, notebooks) for question in self.questions]
        return Evidence(sections, notebooks)

    def _mark(self, found: Found) -> str:
        rarities = [self._rarity[each] for each in found.passage.prints if each in self._rarity]
        if not rarities:
            return ""
        return RARE if max(rarities) >= self._rare_from else COMMON

    def _spans(self, reading: Reading) -> dict[int, Spans]:
        spans: defaultdict[int, Spans] = defaultdict(dict)
        for found in reading.found:
            if found.passage.kind not in (Kind.NAME, Kind.ORDER) and (mark := self._mark(found)):
                place = found.passage.first, found.passage.last
                if spans[found.part].get(place) != RARE:
                    spans[found.part][place] = mark
        return spans

    def _whole(self, reading: Reading) -> list[Marked]:
        spans = self._spans(reading)
        return [_marked(part, spans.get(n, {})) for n, part in enumerate(reading.parts)]

    def _section(self, question: str, notebooks: list[list[Marked]]) -> Section:
        own = [found for found in self._own.found if found.question == question]
        rare = [found for found in own if self._mark(found) == RARE]
        prints = {each for found in rare for each in found.passage.prints if each in self._rarity}
        theirs = [
            found for found in self._other.found if not prints.isdisjoint(found.passage.prints)
        ]
        # A line that both have may also stand in their other answers.
        theirs = [f for f in theirs if f.question == question] or _in_the_main_part(theirs)
        sides = []
        for notebook, some in zip(notebooks, (rare, theirs), strict=True):
            positions = sorted({found.part for found in some} - {-1})
            sides.append([notebook[n] for n in positions])
        return Section(question, list(self._reasons(own, rare)), sides)

    def _reasons(self, own: list[Found], rare: list[Found]) -> Iterator[str]:
        def of(kind: Kind, some: list[Found]) -> list[Found]:
            return [found for found in some if found.passage.kind is kind]

        if lines := of(Kind.CODE, rare):
            code = of(Kind.CODE, own)
            alike = sum(bool(self._mark(found)) for found in code)
            yield (
                f"{alike} of {len(code)} lines are the same but for names and layout. "
                f"{self._who_else(lines)}"
            )
        if steps := of(Kind.ORDER, rare):
            yield f"They share a rare order for {how_many(len(steps), 'pair')} of lines."
        if phrases := of(Kind.PROSE, rare):
            text = self._own.parts[phrases[0].part]
            spans = dict.fromkeys(((f.passage.first, f.passage.last) for f in phrases), RARE)
            words = sum(len(words_of(run)) for run, mark in _marked(text, spans).runs if mark)
            yield f"{words} of {len(words_of(text.source))} words are in the same rare phrases."
        if comments := of(Kind.COMMENT, rare):
            yield f"They have the same wording in {how_many(len(comments), 'comment')}."
        if names := list(dict.fromkeys(found.passage.names[0] for found in of(Kind.NAME, rare))):
            longest = sorted(names, key=len, reverse=True)[:_NAMED]
            yield f"Both chose rare names: {', '.join(f'`{name}`' for name in longest)}."
        for found in of(Kind.WRONG_OUTPUT, rare):
            others = max(self._others(found), 0)
            rest = (
                f"The same goes for {how_many(others, 'other')}." if others else "Nobody else does."
            )
            yield f"Both give the same wrong outputs, which no known mistake explains. {rest}"

    def _others(self, found: Found) -> int:
        shared = [each for each in found.passage.prints if each in self._rarity]
        return min(self._holders(shared)) - 2

    def _who_else(self, rare: list[Found]) -> str:
        unique = sum(self._others(found) <= 0 for found in rare)
        if unique == len(rare):
            return f"Nobody else has {unique} of them."
        said = f"{len(rare)} of them {'are' if len(rare) > 1 else 'is'} rare"
        return f"{said}, and nobody else has {unique}." if unique else f"{said}."


def _in_the_main_part(found: list[Found]) -> list[Found]:
    sizes: defaultdict[int, float] = defaultdict(float)
    for each in found:
        sizes[each.part] += each.passage.size
    return [each for each in found if sizes[each.part] >= max(sizes.values()) / 2]


def _marked(part: Part, spans: Spans) -> Marked:
    """Code is marked by line, and prose by character."""
    pieces = part.source.split("\n") if part.code else list(part.source)
    marks = [""] * len(pieces)
    for (first, last), mark in sorted(spans.items(), key=lambda span: span[1] == RARE):
        for position in range(first - 1 if part.code else first, min(last, len(marks))):
            marks[position] = mark
    runs = list(zip(pieces, marks, strict=True))
    if not part.code:
        runs = [("".join(c for c, _ in run), mark) for mark, run in groupby(runs, lambda x: x[1])]
    return Marked(part.label, part.code, part.provided, runs)
