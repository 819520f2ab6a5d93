"""Read the known mistakes and the right styles that stand beside an assignment's checks."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from ..errors import UserError
from ..results import Hint
from ..source.names import binding, excerpt, reached
from ..source.statement import Statement, statements_of
from .assignment import Assignment
from .master import OWN_TEXT
from .model import Question

_MASK = "\0"


class _Entry(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    edits: tuple[tuple[str, str], ...]
    title: str = ""
    hint: str = ""
    same_as: str = ""
    any_error: bool = False


class Variant(Struct, frozen=True):
    """Source to run after the reference's, to make another answer."""

    where: str  # file, and line
    source: str

    @property
    def in_place(self) -> Mapping[str, str]:
        """If not empty, it is these texts that are run instead; see `Master.edited`."""
        return {}


class Mistake(Variant, frozen=True):
    id: str
    hint: Hint
    any_error: bool
    texts: dict[str, str]

    @property
    def in_place(self) -> Mapping[str, str]:
        return self.texts


class Style(Variant, frozen=True):
    loses: frozenset[str]


def read_mistakes(assignment: Assignment, question: Question) -> list[Mistake]:
    path = assignment.checks / "mistakes" / f"{question.id}.toml"
    if not path.exists():
        return []
    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = tomllib.loads(text)
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error
    lines = [n for n, line in enumerate(text.split("\n"), 1) if line.startswith("[[mistake]]")]
    if tables.keys() - {"mistake"} or len(lines) != len(tables.get("mistake", ())):
        raise UserError(f"{path}:1: start each entry with a line `[[mistake]]`")
    parts = _parts(assignment, question)
    source = "".join(excerpt(text, statements) for text, statements in parts.values())
    layout = assignment.layout
    # A value is made where it stands, so a mistake that it rests on cannot be added afterwards.
    is_in_place = parts.keys() != {OWN_TEXT} or layout.leads_to_values(question.names)
    hints: dict[str, Hint] = {}
    entries = {}
    for line, table in zip(lines, tables.get("mistake", ()), strict=True):
        try:
            entry = entries[f"{path}:{line}"] = msgspec.convert(table, _Entry)
        except ValueError as error:
            raise UserError(f"{path}:{line}: {error}") from error
        if entry.hint and entry.title:
            hints[entry.id] = Hint(f"{question.id}/{entry.id}", entry.title, entry.hint.strip())
    mistakes: list[Mistake] = []
    for where, entry in entries.items():
        if (hint := hints.get(entry.same_as or entry.id)) is None:
            raise UserError(f"{where}: give a `title` and a `hint`, or `same_as` one that has them")
        if any(entry.id == other.id for other in mistakes):
            raise UserError(f"{where}: the id `{entry.id}` is already in use")
        edited = _edited(source, entry, where)
        texts = {name: _in_place(*part, entry) for name, part in parts.items() if is_in_place}
        mistakes.append(Mistake(where, edited, entry.id, hint, entry.any_error, texts))
    return mistakes


def _parts(
    assignment: Assignment, question: Question
) -> dict[str, tuple[str, Sequence[Statement]]]:
    """Each text that holds some of its answers, with the statements that may be edited."""
    master, layout = assignment.master, assignment.layout
    parts: dict[str, tuple[str, Sequence[Statement]]] = {}
    for file in master.answer_files:
        if own := file.names.intersection(question.names):
            parts[file.name] = file.text, binding(file.statements, own)
    if layout.answers[question.id].is_kept:
        parts[OWN_TEXT] = master.text, layout.own(question.id)
    elif defining := [s for s in binding(master.statements, question.names) if not s.is_import]:
        parts[OWN_TEXT] = master.text, defining
    return parts


def _in_place(text: str, statements: Sequence[Statement], entry: _Entry) -> str:
    """The other lines are masked meanwhile, since prose may hold the same words."""
    lines = text.split("\n")
    own = {number for each in statements for number in range(len(lines))[each.lines]}
    masked = "\n".join(line if number in own else _MASK for number, line in enumerate(lines))
    for old, new in entry.edits:
        masked = masked.replace(old, new)
    others = (line for number, line in enumerate(lines) if number not in own)
    return re.sub(_MASK, lambda _: next(others), masked)


def _edited(source: str, entry: _Entry, where: str) -> str:
    for old, new in entry.edits:
        if (count := source.count(old)) != 1:
            raise UserError(f"{where}: {old!r} must occur once in the reference, not {count} times")
        source = source.replace(old, new)
    return source


def read_styles(assignment: Assignment) -> list[Style]:
    styles = [_style(path) for path in sorted((assignment.checks / "styles").glob("*.py"))]
    if not assignment.left_out:
        return styles
    return [fitted for style in styles if (fitted := _for_subset(style, assignment))]


def _for_subset(style: Style, assignment: Assignment) -> Style | None:
    """With what it uses of the left-out questions. None if it redefines nothing that is kept."""
    master, whole = assignment.master, assignment.whole
    statements = statements_of(style.source)
    kept = reached(master.statements, master.names)
    if not any(each.binds & kept and not each.is_import for each in statements):
        return None
    defined = {name for statement in master.statements for name in statement.binds}
    used = {name for statement in statements for name in statement.uses | statement.binds}
    lacking = reached(whole.statements, used - defined, but=defined)
    source = excerpt(whole.code, binding(whole.statements, lacking)) + style.source
    return Style(style.where, source, style.loses - assignment.left_out)


def _style(path: Path) -> Style:
    source = path.read_text(encoding="utf-8-sig")
    try:
        statements_of(source)
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno}: {error.msg}") from error
    listed = " ".join(re.findall(r"^# loses:(.*)", source, re.MULTILINE))
    return Style(str(path), source, frozenset(re.findall(r"\w+", listed)))
