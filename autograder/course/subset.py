"""Cut a master down to some of its questions. Lines are blanked, so that each keeps its number."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ..errors import UserError
from ..source.names import reached
from ..source.statement import Statement, statements_of
from .master import Master, MasterCell
from .needs import Needs, blank, blank_statement, span_of

_HEADING = re.compile(r"(#+) ")
_PART_HEADING = re.compile(r"^# #+ Part (\d+)\b", re.MULTILINE)
_PART = re.compile(r"\bPart (\d+)\b")


def subset(whole: Master, listed: Sequence[str] | None, config_file: Path) -> Master:
    ids = [question.id for question in whole.questions]
    for name in listed or ():
        if name not in ids:
            advice = "".join(f"; did you mean `{k}`?" for k in get_close_matches(name, ids, 1))
            raise UserError(f"{config_file}: `questions` lists `{name}`, which is absent{advice}")
    kept = set(listed or ids)
    needs = Needs(whole, kept)
    if kept != set(ids):
        _require_prerequisites(whole, kept, config_file)
        _cut(whole, kept, needs)
        _renumber_parts(whole, needs.lines)
    text = "\n".join(needs.lines)
    return whole if text == whole.text else Master(whole.path, text)


def _require_prerequisites(whole: Master, kept: set[str], config_file: Path) -> None:
    reasons: dict[str, str] = {}
    while more := _lacking(whole, {*kept, *reasons}):
        reasons |= more
    if reasons:
        ids = [question.id for question in whole.questions if question.id in reasons]
        why = "".join(f"\n  `{reasons[name]}` needs `{name}`" for name in ids)
        listed = ", ".join(f'"{name}"' for name in ids)
        raise UserError(f"{config_file}: add {listed} to `questions`, because{why}")


def _lacking(whole: Master, kept: set[str]) -> dict[str, str]:
    """Each question that is left out but needed, with a kept one that needs it."""
    needs = Needs(whole, kept)
    statements = _statements(whole, needs.lines)
    # Of several questions that grade a name, the first has the student write it.
    author = {name: q.id for q in reversed(whole.questions) for name in q.names}
    lacking: dict[str, str] = {}
    for entry in whole.cells:
        if (question := entry.tags.question) and question in kept:
            used = {author[n] for n in reached(statements, entry.tags.names) if n in author}
            for other in used.union(needs.unmet_by_cell.get(entry.line, ())) - kept:
                lacking.setdefault(other, question)
    return lacking


def _cut(whole: Master, kept: set[str], needs: Needs) -> None:
    lines = needs.lines
    gone = [e for e in whole.cells if not _is_kept(whole, e, kept, needs)]
    gone_lines = {index for entry in gone for index in span_of(whole, entry)}
    statements = _statements(whole, lines)
    answers = {name for q in whole.questions if q.id in kept for name in q.names}
    absent = whole.names - answers
    # What uses an absent answer goes, and what the rest uses stays, wherever each one stands.
    possible = [s for s in statements if absent.isdisjoint(reached(statements, s.uses | s.binds))]
    staying = [s for s in possible if s.lines.start not in gone_lines]
    used = reached(possible, answers.union(*(s.uses for s in staying)))
    rescued = [s for s in possible if s.lines.start in gone_lines and s.binds & used]
    for entry in gone:
        span = span_of(whole, entry)
        if not any(statement.lines.start in span for statement in rescued):
            blank(lines, span)
    for statement in statements:
        if statement not in staying and statement not in rescued:
            blank_statement(lines, statement.lines)
    _drop_emptied_cells(whole, lines)


def _drop_emptied_cells(whole: Master, lines: list[str]) -> None:
    """A code cell that lost its code also loses its comments and solution markers."""
    for entry in whole.cells:
        span = span_of(whole, entry)
        had_code = entry.cell.kind == "code" and statements_of(entry.cell.source)
        if had_code and not statements_of("\n".join(lines[span.start : span.stop])):
            blank(lines, span)


def _is_kept(whole: Master, entry: MasterCell, kept: set[str], needs: Needs) -> bool:
    """A cell follows the heading above it, and a heading follows the questions under it."""
    if entry.tags.model_answer:
        return entry.tags.model_answer in kept
    position = whole.cells.index(entry)
    level = _level(entry)
    if entry.tags.question:
        return entry.tags.question in kept
    if entry.line in needs.unmet_by_cell:
        return not needs.unmet_by_cell[entry.line]
    if under := _questions_under(whole.cells[position + 1 :], level):
        return not kept.isdisjoint(under)
    for above in reversed(whole.cells[:position]):
        if _level(above) and (not level or _level(above) < level):
            return above is whole.cells[0] or _is_kept(whole, above, kept, needs)
    return True


def _level(entry: MasterCell) -> int:
    """Of the heading that starts the cell; 0 if none does."""
    heading = _HEADING.match(entry.cell.source)
    return len(heading[1]) if heading and entry.cell.kind == "markdown" else 0


def _questions_under(following: Sequence[MasterCell], level: int) -> list[str]:
    found = []
    for entry in following if level else ():
        if 0 < _level(entry) <= level:
            break
        if entry.tags.question:
            found.append(entry.tags.question)
    return found


def _renumber_parts(whole: Master, lines: list[str]) -> None:
    remaining = _PART_HEADING.findall("\n".join(lines))
    numbers = {old: new for new, old in enumerate(remaining, 1)}
    if remaining == _PART_HEADING.findall(whole.text):
        return
    for entry in whole.cells:
        for index in span_of(whole, entry) if entry.cell.kind == "markdown" else ():
            lines[index] = _PART.sub(lambda m: f"Part {numbers.get(m[1], m[1])}", lines[index])


def _statements(whole: Master, lines: Sequence[str]) -> list[Statement]:
    try:
        return statements_of("\n".join(lines))
    except SyntaxError as error:
        message = f"without the code marked `# needs:`, this has {error.msg}"
        raise whole.slip(error.lineno or 1, message) from error
