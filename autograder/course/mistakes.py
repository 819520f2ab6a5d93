"""Read the known mistakes and the right styles that stand beside an assignment's checks."""

import re
import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct

from ..errors import UserError
from ..results import Hint
from ..source.names import excerpt, reached
from ..source.statement import statements_of
from .assignment import Assignment
from .model import Question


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


class Mistake(Variant, frozen=True):
    id: str
    hint: Hint
    any_error: bool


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
    master = assignment.master
    source = excerpt(master.code, master.statements, question.names)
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
        mistakes.append(Mistake(where, edited, entry.id, hint, entry.any_error))
    return mistakes


def _edited(source: str, entry: _Entry, where: str) -> str:
    for old, new in entry.edits:
        if (count := source.count(old)) != 1:
            raise UserError(f"{where}: {old!r} must occur once in the reference, not {count} times")
        source = source.replace(old, new)
    return source


def read_styles(assignment: Assignment) -> list[Style]:
    styles = [_style(path) for path in sorted((assignment.checks / "styles").glob("*.py"))]
    if not assignment.dropped:
        return styles
    return [fitted for style in styles if (fitted := _for_subset(style, assignment))]


def _for_subset(style: Style, assignment: Assignment) -> Style | None:
    """With what it uses of the dropped questions. None if it redefines nothing that is kept."""
    master, whole = assignment.master, assignment.whole
    statements = statements_of(style.source)
    kept = reached(master.statements, master.names)
    if not any(each.binds & kept and not each.is_import for each in statements):
        return None
    defined = {name for statement in master.statements for name in statement.binds}
    used = {name for statement in statements for name in statement.uses | statement.binds}
    lacking = reached(whole.statements, used - defined, but=defined)
    source = excerpt(whole.code, whole.statements, lacking) + style.source
    return Style(style.where, source, style.loses - assignment.dropped)


def _style(path: Path) -> Style:
    source = path.read_text(encoding="utf-8-sig")
    try:
        statements_of(source)
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno}: {error.msg}") from error
    listed = " ".join(re.findall(r"^# loses:(.*)", source, re.MULTILINE))
    return Style(str(path), source, frozenset(re.findall(r"\w+", listed)))
