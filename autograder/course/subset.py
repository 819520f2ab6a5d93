"""Cut a master down to the questions that the configuration lists."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ..errors import UserError
from ..source.names import reached
from ..source.reading import CALL
from ..source.statement import Statement
from .cutting import without_lines
from .lineage import Lineage
from .master import Master, MasterCell
from .needs import Needs, extent, span_of

_HEADING = re.compile(r"(#+) ")
_PART_HEADING = re.compile(r"^# #+ Part (\d+)\b", re.MULTILINE)
_PART = re.compile(r"\bPart (\d+)\b")
_QUESTION = re.compile(r"\b[Qq]uestion `(\w+)`")


def subset(whole: Master, listed: Sequence[str] | None, config_file: Path) -> Master:
    """Also without its `needs:` comments. Each cell starts on the line that it has in the file."""
    ids = [question.id for question in whole.questions]
    _vet(listed or (), ids, config_file)
    kept = set(listed or ids)
    needs = Needs(whole)
    if kept == set(ids):
        text = without_lines(whole, needs.lines, needs.unwanted(kept))
        return whole if text == whole.text else Master(whole.path, text)
    _require_prerequisites(whole, needs, kept, config_file)
    if all(question.written for question in whole.questions if question.id in kept):
        raise UserError(f"{config_file}: `questions` lists only written ones; add one with checks")
    text = without_lines(whole, needs.lines, _lines_to_cut(whole, needs, kept))
    return Master(whole.path, _with_references_mended(whole, text, set(ids) - kept))


def _vet(listed: Sequence[str], ids: Sequence[str], config_file: Path) -> None:
    for name in listed:
        slip = f"{config_file}: `questions` lists `{name}`"
        if name not in ids:
            close = get_close_matches(name, ids, 1)
            guess = f" Did you mean `{close[0]}`?" if close else ""
            raise UserError(f"{slip}, but the questions are {', '.join(ids)}.{guess}")
        if listed.count(name) > 1:
            raise UserError(f"{slip} twice")


def _require_prerequisites(whole: Master, needs: Needs, kept: set[str], config_file: Path) -> None:
    reasons: dict[str, str] = {}
    while more := _lacking(whole, needs, {*kept, *reasons}):
        reasons |= more
    if reasons:
        ids = [question.id for question in whole.questions if question.id in reasons]
        listed = ", ".join(f'"{name}"' for name in ids)
        why = "".join(f"\n  {reasons[name]}" for name in ids)
        raise UserError(f"{config_file}: add {listed} to `questions`, because{why}")


def _lacking(whole: Master, needs: Needs, kept: set[str]) -> dict[str, str]:
    """Each question that is left out but needed, with the reason."""
    code = Lineage(whole, needs, kept)
    # Of several questions that grade a name, the first has the student write it.
    author = {name: q.id for q in reversed(whole.questions) for name in q.names}
    in_files = [each for file in whole.answer_files for each in file.statements]
    lacking: dict[str, str] = {}
    for entry in whole.cells:
        if entry.tags.question not in kept:
            continue
        used = code.names_behind(code.binding(entry.tags.names))
        used = reached(in_files, used.union(entry.tags.names)) & whole.names
        unmet: list[tuple[str, ...]] = [(author[n],) for n in used if author[n] not in kept]
        if entry in needs.of_heading:
            unmet += needs.of_heading[entry].unmet(kept)
        for choice in unmet:
            others = " or ".join(f"`{name}`" for name in choice)
            lacking.setdefault(choice[0], f"`{entry.tags.question}` needs {others}")
    return lacking


def _lines_to_cut(whole: Master, needs: Needs, kept: set[str]) -> set[int]:
    """Whole cells go, but code that uses an absent answer goes anywhere, and code in use stays."""
    code = Lineage(whole, needs, kept)
    answers = {name for q in whole.questions if q.id in kept for name in q.names}
    absent = whole.names - answers
    gone = [span_of(whole, e) for e in whole.cells if not _is_kept(whole, e, needs, kept)]
    runnable = [s for s in code.statements if absent.isdisjoint(code.names_behind([s]))]
    in_place = [s for s in runnable if not any(s.lines.start in cell for cell in gone)]
    staying = code.behind([*in_place, *code.binding(answers)])
    cut = needs.unwanted(kept)
    for cell in reversed(gone):  # so that what a later cell keeps is known by an earlier one
        if made := [s for s in staying if s.lines.start in cell]:
            beside = [s for s in runnable if s.lines.start in cell]
            staying |= code.behind(s for s in beside if _may_change(s, made))
        else:
            cut.update(cell)
    return cut.union(*(extent(s, needs.lines) for s in code.statements if s not in staying))


def _may_change(statement: Statement, made: Sequence[Statement]) -> bool:
    """As `rows.append(row)` does what `rows = []` made."""
    variables = {name for each in made for name in each.assigns}
    return any(m.name in variables and m.use is CALL for m in statement.reading.now)


def _is_kept(whole: Master, entry: MasterCell, needs: Needs, kept: set[str]) -> bool:
    """A cell follows the heading above it, and a heading follows the questions under it."""
    position = whole.cells.index(entry)
    level = _level(entry)
    if position == 0:  # the title
        return True
    if question := entry.tags.question or entry.tags.model_answer:
        return question in kept
    if entry in needs.of_heading:
        return not needs.of_heading[entry].unmet(kept)
    if level and (under := _questions_under(whole.cells[position + 1 :], level)):
        return not kept.isdisjoint(under)
    for above in reversed(whole.cells[:position]):
        if _level(above) and (not level or _level(above) < level):
            return _is_kept(whole, above, needs, kept)
    return True


def _level(entry: MasterCell) -> int:
    """Of the heading that starts the cell; 0 if none does."""
    heading = _HEADING.match(entry.cell.source)
    return len(heading[1]) if heading and entry.cell.kind == "markdown" else 0


def _questions_under(following: Sequence[MasterCell], level: int) -> list[str]:
    found = []
    for entry in following:
        if 0 < _level(entry) <= level:
            break
        if entry.tags.question:
            found.append(entry.tags.question)
    return found


def _with_references_mended(whole: Master, text: str, left_out: set[str]) -> str:
    """Number the parts afresh, and refuse text that sends students to what is gone."""
    before, after = (list(dict.fromkeys(_PART_HEADING.findall(t))) for t in (whole.text, text))
    numbers = dict(zip(after, before, strict=False))
    lines = text.split("\n")
    for entry in (entry for entry in whole.cells if entry.cell.kind == "markdown"):
        for index in span_of(whole, entry):
            line = lines[index]
            lost = [m[0] for m in _PART.finditer(line) if m[1] in before and m[1] not in after]
            lost += [m[0] for m in _QUESTION.finditer(line) if m[1] in left_out]
            if lost:
                raise whole.slip(
                    entry.line,
                    f"this cell mentions {lost[0]}, which `questions` leaves out. Reword it, or "
                    "end that line with `<!-- needs: ID -->`, naming the question that it is for.",
                )
            lines[index] = _PART.sub(lambda m: f"Part {numbers.get(m[1], m[1])}", line)
    return "\n".join(lines)
