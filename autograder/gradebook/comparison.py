"""What the gradebook remembers of the last search for similar work. No grade rests on it."""

from collections.abc import Iterable

from msgspec import Struct

from .rows import Row
from .store import Gradebook

FOLDER = "similarity"


class Comparison(Struct, frozen=True):
    flagged: int  # pairs
    attempts: tuple[int, ...]

    def lacks(self, rows: Iterable[Row]) -> int:
        """How many of the attempts that count now were not compared."""
        now = {
            row.entry.attempt.id for row in rows if row.scores and row.entry and row.entry.attempt
        }
        return len(now.difference(self.attempts))


def last_comparison(book: Gradebook) -> Comparison | None:
    found: Comparison | None = book.setting("comparison", Comparison)
    return found


def keep_comparison(book: Gradebook, comparison: Comparison) -> None:
    book.keep("comparison", comparison)
