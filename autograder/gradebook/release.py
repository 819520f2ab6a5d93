"""Decide whether the grades may leave for the LMS, and which. Imports `class_grades`."""

from collections import defaultdict

from msgspec.structs import replace

from ..errors import UserError
from ..intake.submission import Submission
from .class_grades import ClassGrades, identity
from .flags import Kind, describe
from .rows import Row


def final_grades(
    now: ClassGrades, *, allow_unmarked: bool
) -> list[tuple[Submission, float | None]]:
    """Each submission with its final grade. Raises UserError while any grade is unsettled."""
    blocking = {kind for kind in Kind if kind.blocks}
    if allow_unmarked:
        blocking.remove(Kind.UNMARKED)
    if any(row.penalty for row in now.rows):  # a misspelt id may be why someone is penalised
        blocking.add(Kind.EXTENSION)
    if any(row.final is not None and row.has(Kind.UNMATCHED) for row in now.rows):
        blocking.add(Kind.UNMATCHED)
    lines = [
        f"  {describe(some)}\n    {kind.advice}"
        + " Or pass --allow-unmarked to export the totals so far." * (kind is Kind.UNMARKED)
        for kind, some in now.flags.items()
        if kind in blocking
    ]
    if lines:
        raise UserError("\n".join(["Nothing was exported, as some grades are unsettled.", *lines]))

    groups: defaultdict[int, list[Row]] = defaultdict(list)
    for row in now.rows:
        if row.entry:
            groups[row.entry.number].append(row)
    grades = []
    for first, *others in groups.values():
        assert first.entry
        if all(row.final == first.final for row in others):
            grades.append((identity(first.entry), first.final))
        else:  # one member has an extension
            grades += [
                (replace(identity(first.entry, row.person), student=row.student), row.final)
                for row in (first, *others)
            ]
    return grades


def penalties(now: ClassGrades) -> set[tuple[int, float | None]]:
    return {(row.entry.number, row.penalty) for row in now.rows if row.entry}
