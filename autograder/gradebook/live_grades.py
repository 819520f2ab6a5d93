"""The class's grades for a process that asks again and again, while staff are marking."""

import threading

from .class_grades import ClassGrades, class_grades, with_entries
from .records import Item
from .store import Gradebook


class LiveGrades:
    """Gives what `class_grades` would. After a mark on a question, only that row is made anew."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._grades: ClassGrades | None = None
        self._all_but_marks: object = None
        self._version = 0

    def of(self, book: Gradebook) -> ClassGrades:
        """The result is shared, so it must not be changed. No mark may be waiting to be saved."""
        with self._lock, book.transaction(write=False):
            rest, (version, newer) = book.all_but_marks(), book.marks_since(self._version)
            is_of_questions = set(Item).isdisjoint(item for _, item in newer)
            is_same_class = rest == self._all_but_marks and version >= self._version
            if self._grades is None or not (is_same_class and is_of_questions):
                self._grades = class_grades(book)
            elif newer:
                entries = [book.entries(number)[0] for number in {number for number, _ in newer}]
                self._grades = with_entries(self._grades, entries)
            self._all_but_marks, self._version = rest, version
            return self._grades
