"""Who went wrong in the same way, whether or not the course knows the mistake."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..results import Symptom
from .records import Entry, Summary
from .rows import Row

_NEAR = 1e-3  # float32 moves a sketch far less than this, and another mistake far more


class Group(Struct):
    question: str
    title: str  # of the hint that all of them got, if there is one
    by_outputs: bool  # whether the same wrong outputs, and no known mistake, are what they share
    rows: list[Row]

    @property
    def entries(self) -> list[Entry]:
        return list({row.entry.number: row.entry for row in self.rows if row.entry}.values())


def alike(symptoms: Sequence[Symptom]) -> list[list[int]]:
    """The positions of those that are the same, for each different one."""
    found: list[list[int]] = []
    near: list[list[int]] = []  # the sets that the next in order can still belong to
    for position in sorted(
        range(len(symptoms)), key=lambda n: (symptoms[n].stamp, symptoms[n].sketch)
    ):
        own = symptoms[position]
        near = [each for each in near if _is_near(symptoms[each[0]], own, 0)]
        same = next((each for each in near if _is_near(symptoms[each[0]], own, 1)), None)
        if same is None:
            found.append(same := [])
            near.append(same)
        same.append(position)
    return found


def _is_near(one: Symptom, other: Symptom, axis: int) -> bool:
    return one.stamp == other.stamp and abs(one.sketch[axis] - other.sketch[axis]) <= _NEAR


def mistake_groups(rows: Iterable[Row]) -> list[Group]:
    """The largest first."""
    failed: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.scores:
            for question in {*_summary(row).mistakes, *_summary(row).symptoms}:
                failed[question].append(row)
    groups = [group for question, some in failed.items() for group in _groups(question, some)]
    for group in groups:
        group.rows.sort(key=lambda row: (row.student.casefold(), row.student))
    return sorted(groups, key=lambda g: (-len(g.rows), g.question, g.title, g.rows[0].student))


def _groups(question: str, rows: list[Row]) -> list[Group]:
    shown = [row for row in rows if question in _summary(row).symptoms]
    sets = [
        [shown[n] for n in each] for each in alike([_summary(r).symptoms[question] for r in shown])
    ]
    sets += [[row] for row in rows if question not in _summary(row).symptoms]
    groups = []
    by_title: defaultdict[str, list[Row]] = defaultdict(list)
    for same in sets:
        titles = [_summary(row).mistakes.get(question, "") for row in same]
        named = {_summary(r).mistakes[question] for r in same if question in _summary(r).named}
        if len(named) == 1:  # also for those whose own hint says less
            by_title[named.pop()] += same
        elif not named and len({row.entry and row.entry.number for row in same}) > 1:
            groups.append(Group(question, titles[0] if len(set(titles)) == 1 else "", True, same))
        else:
            for title, row in zip(titles, same, strict=True):
                by_title[title].append(row)
    return groups + [
        Group(question, title, False, some) for title, some in by_title.items() if title
    ]


def _summary(row: Row) -> Summary:
    assert row.entry and row.entry.summary
    return row.entry.summary
