"""Read a master's `needs:` comments, which say what text or code serves which questions."""

import ast
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from ..source.statement import Statement
from .master import Master, MasterCell

_IN_CODE = re.compile(r" *# needs: (.*)")
_IN_MARKDOWN = re.compile(r" *<!-- *needs:(.*?)--> *")

Choice = tuple[str, ...]  # questions, of which any one will do


class Need(NamedTuple):
    choices: list[Choice]

    def unmet(self, kept: Collection[str]) -> list[Choice]:
        return [choice for choice in self.choices if not any(each in kept for each in choice)]


class Needs:
    """Lines are counted from 0, as indices of `lines`."""

    def __init__(self, master: Master) -> None:
        self.lines = master.text.split("\n")  # without these comments
        self.of_heading: dict[MasterCell, Need] = {}
        self._master = master
        self._of_lines: list[tuple[range, Need]] = []
        self._comment_lines: set[int] = set()
        for entry in master.cells:
            pattern = _IN_CODE if entry.cell.kind == "code" else _IN_MARKDOWN
            for index in span_of(master, entry)[1:]:
                if found := pattern.search(self.lines[index]):
                    self._read(found, entry, index)

    def unwanted(self, kept: Collection[str]) -> set[int]:
        """The lines to remove if only the questions `kept` are asked."""
        return self._comment_lines.union(*(at for at, need in self._of_lines if need.unmet(kept)))

    def _read(self, comment: re.Match[str], entry: MasterCell, index: int) -> None:
        if comment.end() < len(self.lines[index]):
            raise self._master.slip(index + 1, "put `<!-- needs: ... -->` at the end of its line")
        need = self._need(comment[1], index)
        line = self.lines[index] = self.lines[index][: comment.start()]
        if entry.cell.kind == "code":
            self._of_lines.append((self._code_at(index), need))
        elif is_blank(line):
            self._comment_lines.add(index)
            self._of_lines.append((self._paragraph_after(index, entry), need))
        elif line.startswith("# #") and entry.cell.source.startswith(line.removeprefix("# ")):
            self.of_heading[entry] = need
        else:
            self._of_lines.append((range(index, index + 1), need))

    def _need(self, text: str, index: int) -> Need:
        """`a, b or c` is `a` and either of the others. `*` is every question."""
        ids = [question.id for question in self._master.questions]
        terms = ids if text.strip() == "*" else text.split(",")
        choices = [tuple(name.strip() for name in term.split(" or ")) for term in terms]
        if unknown := [name for choice in choices for name in choice if name not in ids]:
            message = f"this needs `{unknown[0]}`, which is not a question"
            raise self._master.slip(index + 1, message)
        return Need(choices)

    def _paragraph_after(self, index: int, entry: MasterCell) -> range:
        end = span_of(self._master, entry).stop
        stop = next((i for i in range(index + 1, end) if is_blank(self.lines[i])), end)
        if stop == index + 1:
            raise self._master.slip(index + 1, "put this directly above its paragraph")
        return range(index + 1, stop)

    def _code_at(self, index: int) -> range:
        for node in self._nodes:
            if isinstance(node, ast.Constant) and node.lineno < index + 1 < (node.end_lineno or 0):
                return range(index, index + 1)  # inside a docstring
            if isinstance(node, ast.stmt) and node.lineno == index + 1:
                return extent(Statement(node), self.lines)
        raise self._master.slip(index + 1, "put `# needs:` on the first line of a statement")

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        """Outermost first. Unlike the master's own statements, they include the figures."""
        return list(ast.walk(ast.parse(self._master.text)))


def span_of(master: Master, entry: MasterCell) -> range:
    """A cell's lines, from its marker to the next one."""
    later = (other.line - 1 for other in master.cells if other.line > entry.line)
    return range(entry.line - 1, next(later, master.text.count("\n") + 1))


def extent(statement: Statement, lines: Sequence[str]) -> range:
    """A statement's lines, with the comments directly above it and those that end its body."""
    start, stop = statement.lines.start, statement.lines.stop
    indent = " " * statement.node.col_offset
    while re.match(rf"{indent}#(?! ?%%)", lines[start - 1]):
        start -= 1
    while stop < len(lines) and re.match(rf"{indent} +#", lines[stop]):
        stop += 1
    return range(start, stop)


def is_blank(line: str) -> bool:
    """In Markdown, a blank line is a lone `#`."""
    return line.strip() in ("", "#")
