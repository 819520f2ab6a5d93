"""Say who gained and who lost between two states of a class. Imports `class_grades`."""

from .class_grades import ClassGrades
from .flags import for_terminal
from .rows import Row
from .table import figure


def movements(before: ClassGrades, after: ClassGrades) -> list[str]:
    """Lines for a terminal; the greatest loss first. None if no score has moved."""
    earlier = {row.student: row for row in before.rows if row.scores}
    moved = [
        (earlier[row.student], row)
        for row in after.rows
        if row.student in earlier and row.page and _scores(row) != _scores(earlier[row.student])
    ]
    if not moved:
        return []
    moved.sort(key=lambda pair: _gain(*pair))
    gains = [_gain(*pair) for pair in moved]
    gained, lost = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    width = max(len(_label(row)) for _, row in moved)
    lines = [f"Totals: {gained} up, {lost} down."]
    for (old, new), gain in zip(moved, gains, strict=True):
        keys = [
            key for key in old.scores | new.scores if old.scores.get(key) != new.scores.get(key)
        ]
        which = ", ".join(keys[:4]) + (f" and {len(keys) - 4} more" if len(keys) > 4 else "")
        totals = f"{_total(old):>8} -> {_total(new):<8}"
        step = f"{gain:+.4g}" if gain else ""
        lines.append(for_terminal(f"  {_label(new):<{width}} {totals} {step:>7}  {which}"))
    return lines


def _scores(row: Row) -> dict[str, float]:
    return {key: score for key, score in row.scores.items() if score is not None}


def _gain(old: Row, new: Row) -> float:
    return 0 if old.total is None or new.total is None else new.total - old.total


def _total(row: Row) -> str:
    return figure(row.total) or "unknown"


def _label(row: Row) -> str:
    return f"{row.student} ({row.name})" if row.name not in ("", row.student) else row.student
