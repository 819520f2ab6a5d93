"""Apply a master's `needs:` comments, which say what text or code serves which questions."""

import ast
import re
from collections.abc import Collection
from functools import cached_property

from ..source.statement import Statement
from .master import Master, MasterCell

_IN_CODE = re.compile(r" +# needs: (.*)$")
_IN_MARKDOWN = re.compile(r" *<!-- needs: (.*?) -->\s*$")


class Needs:
    """`lines` is the master without these comments, and without what is not needed."""

    def __init__(self, master: Master, kept: Collection[str]) -> None:
        self._master = master
        self._kept = kept
        self._ids = [question.id for question in master.questions]
        self.lines = master.text.split("\n")
        self.unmet_by_cell: dict[int, list[str]] = {}  # of a comment on a cell's heading
        for entry in master.cells:
            if entry.cell.kind == "code":
                self._code(span_of(master, entry))
            else:
                self._markdown(entry, span_of(master, entry))

    def _unmet(self, wanted: str, index: int) -> list[str]:
        """The questions to add for `a, b or c` to hold. `*` is every question."""
        unmet = []
        for term in self._ids if wanted.strip() == "*" else wanted.split(","):
            choices = [choice.strip() for choice in term.split(" or ")]
            for choice in choices:
                if choice not in self._ids:
                    raise self._master.slip(index + 1, f"no question is called `{choice}`")
            if not any(choice in self._kept for choice in choices):
                unmet.append(choices[0])
        return unmet

    def _code(self, span: range) -> None:
        for index in span:
            if found := _IN_CODE.search(self.lines[index]):
                self.lines[index] = self.lines[index][: found.start()]
                statement = self._statement_at(index)  # also if it stays, to report a slip
                if self._unmet(found[1], index):
                    blank_statement(self.lines, statement)

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        """At any depth, and with the calls that only draw."""
        nodes = ast.walk(ast.parse(self._master.text))
        return [node for node in nodes if isinstance(node, ast.stmt)]

    def _statement_at(self, index: int) -> slice:
        for statement in self._statements:
            if statement.lineno == index + 1:
                return Statement(statement).lines
        raise self._master.slip(index + 1, "put `# needs:` on the first line of a statement")

    def _markdown(self, entry: MasterCell, span: range) -> None:
        """A blank line would split a paragraph, so the blanks go to the cell's end."""
        remaining = []
        skipping = False  # a paragraph
        for index in span[1:]:
            line = self.lines[index]
            if skipping:
                skipping = bool(line.strip("# "))
            elif found := _IN_MARKDOWN.search(line):
                line, unmet = line[: found.start()], self._unmet(found[1], index)
                if index == span[1] and line.startswith("# #"):
                    self.unmet_by_cell[entry.line] = unmet
                    remaining.append(line)
                elif not line.strip("# "):
                    skipping = bool(unmet)
                elif not unmet:
                    remaining.append(line)
            else:
                remaining.append(line)
        blank(self.lines, span[1:])
        self.lines[span.start + 1 : span.start + 1 + len(remaining)] = remaining
        if entry.cell.source and not "".join(remaining).strip("# "):
            blank(self.lines, span)


def span_of(master: Master, entry: MasterCell) -> range:
    """The indices of a cell's lines, from its marker to the next one."""
    later = (other.line - 1 for other in master.cells if other.line > entry.line)
    return range(max(entry.line - 1, 0), next(later, master.text.count("\n") + 1))


def blank_statement(lines: list[str], place: slice) -> None:
    """With the comments that end its body, such as `# END SOLUTION`."""
    indent = len(lines[place.start]) - len(lines[place.start].lstrip())
    inner_comment = re.compile(rf"\s{{{indent + 1},}}#")
    stop = place.stop
    while stop < len(lines) and inner_comment.match(lines[stop]):
        stop += 1
    blank(lines, range(place.start, stop))


def blank(lines: list[str], span: range) -> None:
    for index in span:
        lines[index] = ""
