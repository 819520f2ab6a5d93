"""Gather the work to compare: the class, the reference, earlier terms and public solutions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from msgspec import Struct

from ..course.any_assignment import AnyAssignment
from ..errors import UserError
from ..gradebook.class_grades import class_grades
from ..gradebook.database import FILE
from ..gradebook.mistake_groups import alike
from ..gradebook.records import Summary
from ..gradebook.rows import Row
from ..gradebook.store import Gradebook
from ..intake.roster import fold
from ..work import Work
from .answers import Reader, Reading
from .course import course_of
from .loose import LooseFiles

REFERENCE = "the reference"
_CAUSES = 3  # that an error names
_NO_TEMPLATE = (
    "The course holds no blank notebook, so whatever over a third of the class have is taken to be "
    "handed out. See that a marked passage was not. With Otter's master as --course, it is known."
)


class Source(Struct, frozen=True):
    label: str  # `student` in grades.csv, a group's submission, or where outside work is from
    read: Callable[[Mapping[str, int]], Reading]  # given its wrong outputs
    name: str = ""
    people: frozenset[str] = frozenset()  # work that shares one of these is not compared
    summary: Summary | None = None
    attempt: int = 0  # in this gradebook; 0 for work from outside the class


class Gathered(Struct, frozen=True):
    title: str
    has_template: bool  # a bundle of Otter's may hold none
    sources: list[Source]  # the class first
    outputs: list[dict[str, int]]  # for each: by question, which telling wrong outputs it gives
    notes: list[str]

    def read(self, position: int) -> Reading:
        return self.sources[position].read(self.outputs[position])


@contextmanager
def gather(
    book: Gradebook, assignment: AnyAssignment, against: Sequence[Path]
) -> Iterator[Gathered]:
    """Work is read when it is needed, so that no class has to fit in memory."""
    reader, notes = Reader(course_of(assignment)), list[str]()
    with ExitStack() as books:
        books.enter_context(book.transaction(write=False))
        sources = list(_class(book, reader, notes))
        if not sources:
            raise UserError(f"{book.out} holds no graded work to compare.")
        if reference := reader.course.reference:
            sources.append(Source(REFERENCE, partial(reader.whole, reference)))
        loose = LooseFiles(assignment.limits, notes)
        for path in {path.resolve(): path for path in against}.values():
            folders = [found.parent for found in sorted(path.glob(f"**/{FILE}"))]
            known = len(notes)
            works = list(loose.under(path))
            if not (folders or works):
                raise UserError(" ".join(notes[known:][:_CAUSES]) or _holds_nothing(path))
            for folder in folders:
                if not folder.samefile(book.out):
                    sources += _earlier(books.enter_context(Gradebook(folder)), reader)
            for work in _not_handed_in(works, book):
                sources.append(Source(work.filename, partial(reader.whole, work)))
        has_template = bool(assignment.template)
        if not has_template:
            notes.append(_NO_TEMPLATE)
        yield Gathered(assignment.title, has_template, sources, _wrong_outputs(sources), notes)


def _holds_nothing(path: Path) -> str:
    if not path.exists():
        return f"{path} does not exist."
    return f"{path} holds no gradebook, and no notebook or .py file that can be read."


def _not_handed_in(works: list[Work], book: Gradebook) -> Iterator[Work]:
    """Given the class's own download, or a copy of it, everyone would match themselves."""
    downloads = set(book.downloads)
    owners: defaultdict[int, set[str]] = defaultdict(set)
    for entry in book.entries() if works else ():
        for own in filter(None, (book.work(attempt.id) for attempt in entry.attempts)):
            owners[hash(own.cells)].add(entry.student)
    for work in works:
        path = Path(work.filename).resolve()
        is_named = any(student in work.filename for student in owners[hash(work.cells)])
        if not is_named and downloads.isdisjoint((path, *path.parents)):
            yield work


def _by_submission(book: Gradebook) -> list[list[Row]]:
    rows: defaultdict[int, list[Row]] = defaultdict(list)
    for row in class_grades(book).rows:
        if row.entry and row.entry.attempt:
            rows[row.entry.attempt.id].append(row)
    return list(rows.values())


def _class(book: Gradebook, reader: Reader, notes: list[str]) -> Iterator[Source]:
    left_out = []
    for rows in _by_submission(book):
        entry = rows[0].entry
        assert entry and entry.attempt
        label = rows[0].student if len(rows) == 1 else entry.student
        if not entry.is_graded or not book.packed_work(entry.attempt.id):
            left_out.append(label)
            continue
        groups = [entry.submission.group, *(row.person.group for row in rows)]
        people = {f"group {fold(group)}" for group in groups if group}
        people.update(f"here {row.person.key}" for row in rows)
        yield Source(
            label,
            partial(_submission, book, entry.attempt.id, reader),
            ", ".join(row.name or row.student for row in rows if row.name or len(rows) > 1),
            frozenset({*people, *map(_in_any_term, rows)}),
            entry.summary,
            entry.attempt.id,
        )
    if left_out:
        named = ", ".join(left_out[:5]) + (", ..." if len(left_out) > 5 else "")
        notes.append(f"Not compared, since unreadable or not graded: {len(left_out)} ({named}).")


def _in_any_term(row: Row) -> str:
    """Someone who takes the course again. An id alone may be another's the next time."""
    return f"ever {row.student} {row.name}"


def _submission(
    book: Gradebook, attempt: int, reader: Reader, outputs: Mapping[str, int]
) -> Reading:
    work, result = book.work(attempt), book.result(attempt)
    assert work
    return reader.submission(work, result.answers if result else {}, outputs)


def _earlier(book: Gradebook, reader: Reader) -> Iterator[Source]:
    for rows in _by_submission(book):
        entry = rows[0].entry
        assert entry and entry.attempt
        if book.packed_work(entry.attempt.id):
            read = partial(_whole, book, entry.attempt.id, reader)
            people = frozenset(map(_in_any_term, rows))
            yield Source(f"{book.out}: {entry.student}", read, rows[0].name, people, entry.summary)


def _whole(book: Gradebook, attempt: int, reader: Reader, outputs: Mapping[str, int]) -> Reading:
    work = book.work(attempt)
    assert work
    return reader.whole(work, outputs)


def _wrong_outputs(sources: Sequence[Source]) -> list[dict[str, int]]:
    """A mistake that the course knows is one that many make, however few did this time."""
    found = [
        (position, question, symptom)
        for position, source in enumerate(sources)
        if source.summary
        for question, symptom in source.summary.symptoms.items()
        if symptom.is_telling and question not in source.summary.named
    ]
    outputs: list[dict[str, int]] = [{} for _ in sources]
    for which, same in enumerate(alike([symptom for _, _, symptom in found])):
        for position, question, _ in (found[n] for n in same):
            outputs[position][question] = which
    return outputs
