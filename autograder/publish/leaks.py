"""Refuse to build a handout that gives something away."""

import ast
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any

from ..checks.exercise import Exercise
from ..course.assignment import Assignment
from ..course.master import Master
from ..course.mistakes import read_mistakes
from ..course.solution_markers import MARKER
from ..errors import UserError
from ..grading.reference import Reference
from ..limits import MB
from ..sandbox import wire
from ..sandbox.inside.kept import kept_name, plain_name
from ..source.statement import Statement
from ..student.kit import Kit

TELLTALE = 40  # characters of code, spaces aside; anything shorter may be a mere idiom
TELLTALE_VALUE = 3  # characters of a stated answer; prose is full of shorter numbers
_MOST_NUMBERS = 20
_UNMARKED = "this answer has no solution markers"
_PROSE = (".py", ".md", ".ipynb")  # other files are data, which is bound to hold any number


def refuse_leaks(reference: Reference, checks: Mapping[str, str], kit: Kit) -> None:
    assignment, exercises = reference.assignment, reference.exercises
    provided = assignment.provided_files
    given = {
        "the notebook": "\n".join(cell.source for cell in assignment.template),
        "a hint": "\n".join(m.hint.text for each in kit.mistakes.values() for m in each),
        **{f"the public part of {name}": source for name, source in checks.items()},
        **{n: provided[n].decode(errors="replace") for n in provided if n.endswith(_PROSE)},
    }
    squeezed = {place: _squeeze(text) for place, text in given.items()}
    squeezed |= {n: _squeeze(provided[n][:MB].decode(errors="replace")) for n in provided}
    _require_markers(assignment)
    for where, secret in [*_solutions(assignment.whole), *_private(assignment, exercises)]:
        for place, text in squeezed.items():
            if secret in text:
                raise UserError(f"{where}: this would reach students, in {place}")
    fetched = list(_fetched(exercises))
    for where, key, value in _stated_answers(reference):
        leak = f"{where}: the value of `{plain_name(key)}` would reach students, in"
        for case, name in fetched:
            if name in (key, plain_name(key)):
                advice = "Hide that check, or use `expect_secret`"
                raise UserError(f"{leak} what {case} expects. {advice}")
        for place, text in given.items():
            if _is_spelt(value, text):
                raise UserError(f"{leak} {place}")


def _is_spelt(value: object, text: str) -> bool:
    """Only numbers count, since a word that answers a question is often among its choices."""
    items: Any = value if isinstance(value, tuple | list) else [value]
    if len(items) > _MOST_NUMBERS or not all(isinstance(item, Real) for item in items):
        return False
    if any(isinstance(item, bool) or abs(item) > 1e100 for item in items):
        return False
    digits = r",\s*".join(re.escape(str(item)) for item in items)
    is_telltale = len("".join(map(str, items))) >= TELLTALE_VALUE
    return is_telltale and bool(re.search(rf"(?<![\w.]){digits}(?!\w|\.\d)", text))


def _fetched(exercises: Sequence[Exercise]) -> Iterator[tuple[str, str]]:
    """Each of the reference's globals whose value a public case fetches, with that case's id."""
    for exercise in exercises:
        for case in exercise.public:
            for data in exercise.recording(case).reference.requests:
                match wire.read_request(data, lambda handle: None):
                    case wire.Request(op="get", target=wire.NAMESPACE, name=name):
                        yield case.id, name


def _squeeze(text: str) -> str:
    return re.sub(r"""[\s'"]+""", "", text)


def _require_markers(assignment: Assignment) -> None:
    master, layout = assignment.master, assignment.layout
    for path, text, statements in _texts(master):
        lines = text.split("\n")
        for statement in statements:
            own = "\n".join(lines[statement.lines])
            before = "\n".join(lines[: statement.lines.start])
            is_within = before.rfind("# BEGIN SOLUTION") > before.rfind("# END SOLUTION")
            is_answer = statement.is_declaration and statement.binds & master.names
            if is_answer and "SOLUTION" not in own and not is_within:
                raise UserError(f"{path}:{statement.node.lineno}: {_UNMARKED}")
    # Given code may start a value, or go on with it.
    for question, answer in layout.answers.items():
        cells = (master.cells[each.cell].cell.source for each in layout.own(question))
        if answer.is_kept and not any(map(MARKER.search, cells)):
            raise master.slip(layout.own(question)[-1].node.lineno, _UNMARKED)


def _texts(master: Master) -> Iterator[tuple[Path, str, Sequence[Statement]]]:
    yield master.path, master.code, master.statements
    yield from ((file.path, file.text, file.statements) for file in master.answer_files)


def _solutions(master: Master) -> Iterator[tuple[str, str]]:
    """Each long line of a solution, and each pair of lines."""
    for path, text, _ in _texts(master):
        for block in re.finditer(r"# BEGIN SOLUTION.*?\n(.*?)# END SOLUTION", text, re.DOTALL):
            first = text.count("\n", 0, block.start(1)) + 1
            code = [_squeeze(line) for line in block[1].split("\n")]
            for number, (line, following) in enumerate(pairwise(code), first):
                secret = line if len(line) >= TELLTALE else line + following
                if line and len(secret) >= TELLTALE:
                    yield f"{path}:{number}", secret


def _private(assignment: Assignment, exercises: Sequence[Exercise]) -> Iterator[tuple[str, str]]:
    reference = _squeeze("".join(text for _, text, _ in _texts(assignment.master)))
    for question in assignment.questions:
        if len(model := _squeeze(question.model_answer)) >= TELLTALE:
            yield f"{assignment.master.path}, the model answer to {question.id}", model
    for exercise in exercises:
        for check in exercise.checks:
            if check.hidden:
                body = ast.parse(inspect.getsource(check.function)).body[0]
                assert isinstance(body, ast.FunctionDef)
                yield check.where, _squeeze(ast.unparse(body).partition("def ")[2])
        for mistake in read_mistakes(assignment, exercise.question):
            for line in map(_squeeze, mistake.source.split("\n")):
                if len(line) >= TELLTALE and line not in reference:
                    yield mistake.where, line


def _stated_answers(reference: Reference) -> Iterator[tuple[str, str, object]]:
    """Graded names that are values, such as the result of a calculation by hand."""
    master, layout = reference.assignment.master, reference.assignment.layout
    for question, answer in layout.answers.items():
        for name in answer.names:
            key = kept_name(name, question)
            value = reference.namespace.get(key, reference.namespace.get(name))
            lines = [each.node.lineno for each in layout.own(question) if name in each.binds]
            where = f"{master.path}:{lines[-1]}" if lines else str(master.path)
            if not callable(value):
                yield where, key, value
