"""Hand each marker answers that nobody else has. Imports the store and the marks."""

import time
from collections.abc import Sequence

from ..course.model import Question
from .basis import changed
from .records import Entry
from .store import Gradebook

LEASE_SECONDS = 300  # an open page renews its claim, so this frees those of a laptop gone to sleep


def is_open(entry: Entry, question: Question) -> bool:
    mark = entry.marks.get(question.id)
    return mark is None or mark.points is None or changed(entry, question)


class Claims:
    """Those on one question's answers, as one browser tab sees them."""

    def __init__(self, book: Gradebook, question: Question, tab: str, who: str) -> None:
        self._book, self._question, self._tab, self._who = book, question, tab, who

    def of_others(self) -> dict[int, str]:
        """Who has each answer that this tab may not have."""
        return dict(
            self._book.db.execute(
                "SELECT number, who FROM claims WHERE question = ? AND tab != ? AND until > ?",
                (self._question.id, self._tab, time.time()),
            )
        )

    def first_free(self, numbers: Sequence[int]) -> int | None:
        """Each is read afresh, since another marker may have just marked it and left."""
        taken = self.of_others()
        for number in numbers:
            if number not in taken and is_open(self._book.entries(number)[0], self._question):
                return number
        return None

    def take(self, number: int) -> None:
        """Earlier claims stay, since the marks for them may still be on their way."""
        self._book.db.execute(
            "REPLACE INTO claims VALUES (?, ?, ?, ?, ?)",
            (self._question.id, number, self._tab, self._who, time.time() + LEASE_SECONDS),
        )

    def release(self) -> None:
        self._book.db.execute("DELETE FROM claims WHERE tab = ?", (self._tab,))
