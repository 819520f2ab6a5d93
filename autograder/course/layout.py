"""Which of a master's statements make each question's answers."""

import re
from collections.abc import Iterable
from functools import cache

from ..source.cells import CellStatement
from ..source.dependencies import Dependencies
from ..source.names import excerpt, reached
from ..source.places import Answer, changes
from ..source.reading import CALL
from .master import Master

_SEEDS = re.compile(r"\w*seed\w*|set_?state")


class Layout:
    def __init__(self, master: Master) -> None:
        self._master = master
        self.statements = master.statements
        self._names = {q.id: q.names for q in master.questions if q.names}
        self._sections = master.sections
        self.answers = {question: self._answer(question) for question in self._names}
        self.kept = frozenset(n for a in self.answers.values() if a.is_kept for n in a.names)
        called = (
            (mention.path or (mention.name,))[-1]
            for statement in master.all_statements
            for mention in statement.reading.now | statement.reading.later
            if mention.use is CALL
        )
        self.is_seeded = any(_SEEDS.fullmatch(name) for name in called)
        self.behind, self._last_change = cache(self._behind), cache(self._find_last_change)

    def _answer(self, question: str) -> Answer:
        names, checked = self._names[question], self._sections[question].checked
        changing = [each for each in self.statements if changes(each, names)]
        is_reused = any(each.cell > checked for each in changing)
        has_values = any(not (each.is_declaration or each.is_import) for each in changing)
        return Answer(question, names, has_values or is_reused, is_reused, checked)

    def own(self, question: str) -> list[CellStatement]:
        """The statements between its heading and its check, or else those that define it."""
        heading = self._sections[question].heading
        above = self._above(question)
        between = [each for each in above if each.cell > heading]
        if any(changes(each, self._names[question]) for each in between):
            return between
        return [each for each in above if changes(each, self._names[question])]

    def _above(self, question: str) -> list[CellStatement]:
        return [each for each in self.statements if each.cell <= self._sections[question].checked]

    def _behind(self, question: str) -> list[CellStatement]:
        """The statements that make its answers from nothing."""
        above, names = self._above(question), self._names[question]
        dependencies = Dependencies([above], self._master.names, harmless=(), is_seeded=True)
        needed = dependencies.needed(names)
        return [each for each in above if each in needed]

    def source_of(self, question: str) -> str:
        return excerpt(self._master.code, self.behind(question))

    def shared(self, question: str, other: str) -> set[str]:
        """The names that both grade, with no new value in between."""
        both = set(self._names[question]).intersection(self._names[other])
        return {n for n in both if self._last_change(question, n) is self._last_change(other, n)}

    def gives_away(self, question: str, other: str) -> bool:
        """Whether the source of `question` holds an answer to `other` too."""
        behind = self.behind(question)
        return any(self._last_change(other, name) in behind for name in self._names[other])

    def _find_last_change(self, question: str, name: str) -> CellStatement | None:
        return next((each for each in self._above(question)[::-1] if changes(each, [name])), None)

    def reaches_values(self, names: Iterable[str]) -> bool:
        """Whether any of `names` is, or is made from, an answer that is kept at its place."""
        return not self.kept.isdisjoint(reached(self.statements, names))

    def leads_to_values(self, names: Iterable[str]) -> bool:
        """Whether any of `names` is, or goes into, an answer that is kept at its place."""
        kept = (question for question, answer in self.answers.items() if answer.is_kept)
        used = set(self.kept).union(*(each.uses for q in kept for each in self.behind(q)))
        return not used.isdisjoint(names)
