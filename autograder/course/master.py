"""Read a master: the teaching text, questions and reference solutions of one assignment."""

import ast
import json
import math
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from ..errors import UserError
from ..percent import split_percent
from ..source.cells import CellStatement
from ..source.names import binding, excerpt, exercised, reached
from ..source.statement import Statement
from ..work import Cell
from .answer_files import read_answer_files
from .model import RESERVED_IDS, Question, RubricItem
from .solution_markers import MARKER

FIGURES = "figures"  # the provided module whose calls only draw, and which the grader never runs
OWN_TEXT = ""
_HEADING = re.compile(r"#+ +(.+)")
_RUBRIC_ITEM = re.compile(r"^- \((\d+(?:\.\d+)?)\) +(.+(?:\n +\S.*)*)\n?", re.MULTILINE)
_FIGURE_LINE = re.compile(rf"^(import {FIGURES}|{FIGURES}\.\w+\(.*\))( +#.*)?$", re.MULTILINE)


class Tags(Struct, frozen=True, forbid_unknown_fields=True):
    """The `key=value` pairs on a cell's marker line."""

    question: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*$")] | None = None
    points: Annotated[float, Meta(gt=0)] | None = None
    names: tuple[str, ...] = ()
    model_answer: str | None = None


class MasterCell(Struct, frozen=True):
    line: int  # of the marker
    tags: Tags
    cell: Cell


class Section(NamedTuple):
    """Where a question stands, as positions among the master's cells."""

    heading: int
    checked: int  # the question's `grader.check` comes right after this one


class Master:
    def __init__(
        self, path: Path, text: str | None = None, files: Mapping[str, str] | None = None
    ) -> None:
        """`text`, if given, stands for the file's own, as do `files` for its answer files."""
        self.path = path
        try:
            self.text = text = path.read_text(encoding="utf-8-sig") if text is None else text
        except (OSError, ValueError) as error:
            raise UserError(f"{path}: {error}") from error
        self.cells = [
            MasterCell(line - 1, self._tags(line - 1, marker), cell)
            for line, marker, cell in split_percent(text)
        ]
        # Lines are blanked, not removed, so that an error in the reference has its true line.
        self.code = _FIGURE_LINE.sub("", text)
        try:
            nodes = ast.parse(self.code, str(path)).body
        except SyntaxError as error:
            raise self.slip(error.lineno or 1, error.msg) from error
        starts = [entry.line for entry in self.cells]
        self.statements = [
            CellStatement(node, bisect_left(starts, node.lineno) - 1, index)
            for index, node in enumerate(nodes)
        ]
        self.answer_files = read_answer_files(path.with_name("provided"), files or {})
        in_files = (each for file in self.answer_files for each in file.statements)
        self.all_statements = [*in_files, *self.statements]
        self.questions = self._questions()
        self.headings = tuple(n for n, entry in enumerate(self.cells) if entry.tags.question)
        self.title = self._heading(self.cells[0])
        self.names = frozenset(name for question in self.questions for name in question.names)
        self.definitions, self.uses = cache(self._definitions), cache(self._uses)

    @cached_property
    def sections(self) -> dict[str, Section]:
        """Of the questions that have checks."""
        return {q.id: self._section(q) for q in self.questions if not q.written}

    def _section(self, question: Question) -> Section:
        heading = next(n for n in self.headings if self.cells[n].tags.question == question.id)
        end = next((n for n in self.headings if n > heading), len(self.cells))
        solved = [
            n
            for n in range(heading, end)
            if self.cells[n].cell.kind == "code" and MARKER.search(self.cells[n].cell.source)
        ]
        defined = [
            next((each.cell for each in self.statements if name in each.binds), end - 1)
            for name in question.names
        ]
        return Section(heading, max(heading, *solved, *defined))

    def edited(self, texts: Mapping[str, str]) -> "Master":
        """`texts` are of answer files by name, and of the master itself under `OWN_TEXT`."""
        return Master(self.path, texts.get(OWN_TEXT, self.text), texts)

    def slip(self, line: int, message: str) -> UserError:
        return UserError(f"{self.path}:{line}: {message}")

    def _definitions(self, names: frozenset[str]) -> str:
        """The source that defines `names`, with their imports and helpers but no other answer."""
        return self._excerpt(self.code, self.statements, names)

    def definitions_by_module(self, names: frozenset[str]) -> dict[str, tuple[frozenset[str], str]]:
        """For each module that defines some of `names`: those, and their source."""
        sources = {}
        for file in self.answer_files:
            if own := names & file.names:
                sources[file.module] = own, self._excerpt(file.text, file.statements, own)
                names -= own
        if names:
            sources["__main__"] = names, self.definitions(names)
        return sources

    def _excerpt(self, text: str, statements: Sequence[Statement], names: frozenset[str]) -> str:
        wanted = reached(statements, names, but=self.names)
        return excerpt(text, binding(statements, {*wanted, "*"}))

    def _uses(self, roots: frozenset[str]) -> set[str]:
        """The names, and each `.attribute`, that the reference reads behind `roots`."""
        return exercised(self.all_statements, roots)

    def _tags(self, line: int, marker: str) -> Tags:
        _, *pairs = re.split(r"(?:^|\s)(\w+)=", marker)
        try:
            values = map(json.loads, pairs[1::2])
            return msgspec.convert(dict(zip(pairs[::2], values, strict=True)), Tags)
        except ValueError as error:
            raise self.slip(line, f"write each tag as key=JSON, like points=2: {error}") from error

    def _heading(self, entry: MasterCell) -> str:
        heading = _HEADING.match(entry.cell.source)
        if entry.cell.kind != "markdown" or not heading:
            raise self.slip(entry.line, "this must be a Markdown cell that starts with a heading")
        return heading[1].strip()

    def _questions(self) -> tuple[Question, ...]:
        defined = {name for statement in self.all_statements for name in statement.binds}
        questions: dict[str, Question] = {}
        for entry in self.cells:
            tags = entry.tags
            if tags.model_answer is not None and tags.model_answer not in questions:
                raise self.slip(entry.line, f"no question `{tags.model_answer}` stands above")
            if (tags.question is None) != (tags.points is None):
                raise self.slip(entry.line, "`question` and `points` go together")
            if tags.question is None or tags.points is None:
                continue
            if tags.question in questions or tags.question in RESERVED_IDS:
                raise self.slip(entry.line, f"the id `{tags.question}` is already in use")
            if undefined := set(tags.names) - defined:
                raise self.slip(entry.line, f"no code cell defines `{min(undefined)}`")
            question = Question(tags.question, self._heading(entry), tags.points, tags.names)
            questions[question.id] = question if tags.names else self._written(question, entry)
        if not questions:
            raise self.slip(1, 'no cell is marked with question="..."')
        return tuple(questions.values())

    def _written(self, question: Question, entry: MasterCell) -> Question:
        model = next((c for c in self.cells if c.tags.model_answer == question.id), None)
        if model is None:
            needs = f'`names`, or a cell marked model_answer="{question.id}"'
            raise self.slip(entry.line, f"this question needs {needs}")
        items = [
            (float(points), " ".join(text.split()))
            for points, text in _RUBRIC_ITEM.findall(model.cell.source)
        ]
        total = sum(points for points, _ in items)
        if not total:
            raise self.slip(model.line, "list the rubric as lines like `- (1) Says that ...`")
        # Items are shares, like a check's, so that a question's points stand in one place.
        scale = 1 if math.isclose(total, question.points) else question.points / total
        return msgspec.structs.replace(
            question,
            prompt=entry.cell.source.partition("\n")[2].strip(),
            model_answer=_RUBRIC_ITEM.sub("", model.cell.source).strip(),
            rubric=tuple(RubricItem(points * scale, text) for points, text in items),
        )
