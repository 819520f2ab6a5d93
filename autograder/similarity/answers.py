"""Find the passages of a piece of work that are its author's own, and the question of each."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from ..reports.notebook_view import Part, parts
from ..reports.pasted import without_data
from ..work import Work
from .course import Course
from .definitions import Definition, definitions_in
from .passages import Kind, Passage, prose_passages

# Characters in all of a submission's own cells, and in one written answer. More is data.
MOST_TEXT, MOST_PROSE = 300_000, 20_000
_TOO_LONG = "# This is too long to be compared."
_WRONG_OUTPUTS = 3  # lines of code that they are worth together: one slip can spoil many answers
_CODE_IN_PROSE = re.compile(r"(?m)^ {4}(?! *[#*-]).*")


class Found(Struct, frozen=True):
    question: str  # empty in a notebook from elsewhere
    part: int  # its position among the parts; -1 for a wrong output
    passage: Passage


class Reading(Struct, frozen=True):
    parts: list[Part]
    found: list[Found]


class Reader:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._handed_out = frozenset(cell.source.strip() for cell in course.template)
        # The words of code too, since a comment can be copied into an answer as a prompt can.
        given = [passage for cell in course.template for passage in prose_passages(cell.source)]
        given += (p for c in course.template if c.kind == "code" for p in _code_passages(c.source))
        self._given = {fingerprint for passage in given for fingerprint in passage.prints}
        self._given_lines = {(passage.prints[0], passage.names) for passage in given}

    def submission(
        self, work: Work, written: Mapping[str, str | None], outputs: Mapping[str, int]
    ) -> Reading:
        """Only answers, and the code that they use. `outputs` tells apart the wrong ones."""
        shown = self._parts(work)
        found = [
            Found(question, part, passage)
            for question, part, definition in self._answers(shown, work)
            for passage in definition.passages
        ]
        for question, text in written.items():
            if text := _prose(text or ""):
                prose = _CODE_IN_PROSE.sub(lambda code: " " * len(code[0]), text)
                found += (Found(question, len(shown), each) for each in prose_passages(prose))
                shown.append(Part(f"answer to {question}", False, text, False))
        return Reading(shown, self._own([*found, *_wrong_outputs(outputs)]))

    def whole(self, work: Work, outputs: Mapping[str, int]) -> Reading:
        """Work from elsewhere may have the answers under any name."""
        shown = self._parts(work)
        found = [
            Found("", position, passage)
            for position, part in enumerate(shown)
            if not part.provided
            for passage in (_code_passages if part.code else prose_passages)(part.source)
        ]
        return Reading(shown, self._own([*found, *_wrong_outputs(outputs)]))

    def _parts(self, work: Work) -> list[Part]:
        """A huge cell is passed over, so that it cannot hide the others."""
        shown, room = [], MOST_TEXT
        for part in parts(work, self._handed_out):
            source = part.source if part.code else _prose(part.source)
            if len(source) > room:
                source = _TOO_LONG
            elif not part.provided:
                room -= len(source)
            shown.append(replace(part, source=source))
        return shown

    def _own(self, found: Iterable[Found]) -> list[Found]:
        own = []
        for each in found:
            passage = each.passage
            if self._given.isdisjoint(passage.prints):
                own.append(each)
            elif passage.kind is Kind.CODE:
                shape, in_context = passage.prints
                if in_context in self._given or (shape, passage.names) in self._given_lines:
                    continue
                # It only looks like a line that was handed out.
                half = replace(passage, size=passage.size / 2, prints=(in_context,))
                own.append(replace(each, passage=half))
        return own

    def _answers(self, shown: list[Part], work: Work) -> Iterator[tuple[str, int, Definition]]:
        """A helper goes with the first question that uses it."""
        definitions = [
            (position, definition)
            for position, part in enumerate(shown)
            if part.code
            for definition in definitions_in(part.source)
        ]
        binding: dict[str, list[int]] = {}
        for index, (_, definition) in enumerate(definitions):
            for name in definition.binds:
                binding.setdefault(name, []).append(index)
        by_hand = self.course.marked_by_hand(work)
        owners = {n: by_hand[part] for n, (part, _) in enumerate(definitions) if part in by_hand}
        for question, names in self.course.names.items():
            for name in sorted(names):
                for index in binding.pop(name, ()):
                    owners.setdefault(index, question)
        for question in self.course.names:
            pending = [index for index, owner in owners.items() if owner == question]
            while pending:
                for name in definitions[pending.pop()][1].uses:
                    helpers = [index for index in binding.pop(name, ()) if index not in owners]
                    owners |= dict.fromkeys(helpers, question)
                    pending += helpers
        for index in sorted(owners):
            yield owners[index], *definitions[index]


def _wrong_outputs(outputs: Mapping[str, int]) -> Iterator[Found]:
    for question, which in outputs.items():
        size, prints = _WRONG_OUTPUTS / len(outputs), (hash((question, which)),)
        yield Found(question, -1, Passage(Kind.WRONG_OUTPUT, 0, 0, size, prints))


def _prose(text: str) -> str:
    return without_data(text)[:MOST_PROSE]


def _code_passages(source: str) -> Iterator[Passage]:
    for definition in definitions_in(source):
        yield from definition.passages
