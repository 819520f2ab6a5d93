"""Cut a master down to the questions that the configuration lists."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from ..errors import UserError
from ..source.reading import CALL
from ..source.statement import Statement, statements_of
from .master import Master, MasterCell
from .needs import Needs, extent, is_blank, span_of

_HEADING = re.compile(r"(#+) ")
_PART_HEADING = re.compile(r"^# #+ Part (\d+)\b", re.MULTILINE)
_PART = re.compile(r"\bPart (\d+)\b")
_QUESTION = re.compile(r"\b[Qq]uestion `(\w+)`")
_SOLUTION = re.compile(r"# BEGIN SOLUTION.*?# END SOLUTION", re.DOTALL)


def subset(whole: Master, listed: Sequence[str] | None, config_file: Path) -> Master:
    """Also without its `needs:` comments. Each cell starts on the line that it has in the file."""
    ids = [question.id for question in whole.questions]
    _vet(listed or (), ids, config_file)
    kept = set(listed or ids)
    needs = Needs(whole)
    if kept == set(ids):
        text = _without(whole, needs.lines, needs.unwanted(kept))
        return whole if text == whole.text else Master(whole.path, text)
    _require_prerequisites(whole, needs, kept, config_file)
    if all(question.written for question in whole.questions if question.id in kept):
        raise UserError(f"{config_file}: `questions` lists only written ones; add one with checks")
    text = _without(whole, needs.lines, _lines_to_cut(whole, needs, kept))
    return Master(whole.path, _with_references_mended(whole, text, set(ids) - kept))


def _vet(listed: Sequence[str], ids: Sequence[str], config_file: Path) -> None:
    for name in listed:
        slip = f"{config_file}: `questions` lists `{name}`"
        if name not in ids:
            guess = "".join(f" Did you mean `{k}`?" for k in get_close_matches(name, ids, 1))
            raise UserError(f"{slip}, but the questions are {', '.join(ids)}.{guess}")
        if listed.count(name) > 1:
            raise UserError(f"{slip} twice")


class _Code:
    """The statements that the `needs:` comments leave, and which of them each one rests on."""

    def __init__(self, whole: Master, needs: Needs, kept: set[str]) -> None:
        unwanted = needs.unwanted(kept)
        lines = ["" if index in unwanted else line for index, line in enumerate(needs.lines)]
        try:
            self.statements = statements_of("\n".join(lines))
        except SyntaxError as error:
            message = f"without the code marked `# needs:`, this has {error.msg}"
            raise whole.slip(error.lineno or 1, message) from error
        # Notebooks reuse variables, so a use is traced to the value that the name has there.
        self._sources: dict[Statement, list[Statement]] = defaultdict(list)
        binders: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            own = _loop_variables(statement)
            for name in statement.uses - own:
                self._sources[statement] += binders[name] or self.binding([name])
            for name in statement.binds:
                replaces = statement.is_declaration or name in statement.assigns | own
                binders[name] = [statement] if replaces else [*binders[name], statement]

    def binding(self, names: Iterable[str]) -> list[Statement]:
        return [each for each in self.statements if not each.binds.isdisjoint(names)]

    def behind(self, roots: Iterable[Statement]) -> set[Statement]:
        """`roots` and all that they rest on, at any remove."""
        found = set(roots)
        pending = list(found)
        while pending:
            new = set(self._sources[pending.pop()]) - found
            found |= new
            pending += new
        return found

    def names_behind(self, roots: Iterable[Statement]) -> set[str]:
        return {name for statement in self.behind(roots) for name in statement.binds}


def _loop_variables(statement: Statement) -> set[str]:
    """What a `for` or `with` sets on a line above any that reads it, and so does not inherit."""
    if not isinstance(statement.node, ast.For | ast.With):
        return set()
    nodes = list(ast.walk(statement.node))
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    mentions = [
        (node.lineno, isinstance(node.ctx, ast.Store) and node not in updated, node.id)
        for node in nodes
        if isinstance(node, ast.Name)
    ]
    set_first = {name: sets for _, sets, name in sorted(mentions, reverse=True)}
    return {name for name in statement.binds if set_first.get(name)}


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
    code = _Code(whole, needs, kept)
    # Of several questions that grade a name, the first has the student write it.
    author = {name: q.id for q in reversed(whole.questions) for name in q.names}
    lacking: dict[str, str] = {}
    for entry in whole.cells:
        if entry.tags.question not in kept:
            continue
        used = code.names_behind(code.binding(entry.tags.names)) & whole.names
        unmet: list[tuple[str, ...]] = [(author[n],) for n in used if author[n] not in kept]
        if entry in needs.of_heading:
            unmet += needs.of_heading[entry].unmet(kept)
        for choice in unmet:
            others = " or ".join(f"`{name}`" for name in choice)
            lacking.setdefault(choice[0], f"`{entry.tags.question}` needs {others}")
    return lacking


def _lines_to_cut(whole: Master, needs: Needs, kept: set[str]) -> set[int]:
    """Whole cells go, but code that uses an absent answer goes anywhere, and code in use stays."""
    code = _Code(whole, needs, kept)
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


def _without(whole: Master, lines: Sequence[str], cut: set[int]) -> str:
    """Each cell closes up over its `cut` lines, and is padded at its end to its old length."""
    cut = _with_markers_paired(whole, lines, cut)
    result = list(lines)
    for entry in whole.cells:
        span = span_of(whole, entry)
        if cut.isdisjoint(span):
            continue
        left: list[str] = []
        in_gap = False
        for index in span:
            if index in cut:
                in_gap = len(left) < 2 or is_blank(left[-1])  # so blank lines do not double
            elif not (in_gap and is_blank(lines[index])):
                left.append(lines[index])
                in_gap = False
        has_content = _is_code if entry.cell.kind == "code" else _is_text
        if span.start in cut or not any(map(has_content, left[1:])):
            left = []
        result[span.start : span.stop] = left + [""] * (len(span) - len(left))
    return "\n".join(result)


def _with_markers_paired(whole: Master, lines: Sequence[str], cut: set[int]) -> set[int]:
    """A solution's two markers go if all its code does. If any stays, they must go on hiding it."""
    cut = set(cut)
    for block in _SOLUTION.finditer(whole.text):
        first, last = (whole.text.count("\n", 0, offset) for offset in block.span())
        code = {index for index in range(first, last) if _is_code(lines[index])}
        if code - cut:
            cut -= {first, last}
        elif code:
            cut.update(range(first, last + 1))
    return cut


def _is_text(line: str) -> bool:
    return not is_blank(line)


def _is_code(line: str) -> bool:
    return bool(line.partition("#")[0].strip())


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
