"""Refuse to build a handout that gives something away."""

import ast
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ..checks.exercise import Exercise
from ..course.assignment import Assignment
from ..course.master import Master
from ..course.mistakes import read_mistakes
from ..errors import UserError
from ..sandbox import wire
from ..student.kit import Kit

TELLTALE = 40  # characters of code, spaces aside; anything shorter may be a mere idiom
TELLTALE_VALUE = 3  # characters of a stated answer; prose is full of shorter numbers


def refuse_leaks(
    assignment: Assignment, exercises: Sequence[Exercise], checks: Mapping[str, str], kit: Kit
) -> None:
    given = {
        "the notebook": "\n".join(cell.source for cell in assignment.template),
        "a hint": "\n".join(m.hint.text for each in kit.mistakes.values() for m in each),
        **{f"the public part of {name}": source for name, source in checks.items()},
        **{name: data.decode(errors="replace") for name, data in assignment.provided_files.items()},
    }
    squeezed = {place: _squeeze(text) for place, text in given.items()}
    for where, secret in [*_solutions(assignment.master), *_private(assignment, exercises)]:
        for place in [place for place, text in squeezed.items() if secret in text]:
            raise UserError(f"{where}: this would reach students, in {place}")
    fetched = list(_fetched(exercises))
    for where, name, value in _stated_answers(assignment.master):
        spelt = r"\s*".join(map(re.escape, str(value).strip("()[]").split()))
        pattern = re.compile(rf"(?<![\w.]){spelt}(?!\w|\.\d)")
        places = [f"what {case} expects" for case, each in fetched if each == name]
        if len(str(value)) >= TELLTALE_VALUE:
            places += [place for place, text in given.items() if pattern.search(text)]
        for place in places:
            raise UserError(f"{where}: the value of `{name}` would reach students, in {place}")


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


def _solutions(master: Master) -> Iterator[tuple[str, str]]:
    """Each long line of a solution, and each pair of lines."""
    lines = master.code.split("\n")
    for statement in master.statements:
        text = "\n".join(lines[statement.lines])
        if statement.binds & master.names and "SOLUTION" not in text:
            before = "\n".join(lines[: statement.lines.start])
            if before.rfind("# BEGIN SOLUTION") <= before.rfind("# END SOLUTION"):
                raise master.slip(statement.node.lineno, "this answer has no solution markers")
    for block in re.finditer(r"# BEGIN SOLUTION.*?\n(.*?)# END SOLUTION", master.code, re.DOTALL):
        first = master.code.count("\n", 0, block.start(1)) + 1
        code = [_squeeze(line) for line in block[1].split("\n")]
        for number, (line, following) in enumerate(pairwise(code), first):
            secret = line if len(line) >= TELLTALE else line + following
            if line and len(secret) >= TELLTALE:
                yield f"{master.path}:{number}", secret


def _private(assignment: Assignment, exercises: Sequence[Exercise]) -> Iterator[tuple[str, str]]:
    reference = _squeeze(assignment.master.code)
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


def _stated_answers(master: Master) -> Iterator[tuple[str, str, object]]:
    """Graded names that are plain values, such as the result of a calculation by hand."""
    namespace: dict[str, object] = {}
    exec(master.definitions(master.names), namespace)
    for statement in master.statements:
        for name in statement.binds & master.names:
            if not callable(namespace[name]):
                yield f"{master.path}:{statement.node.lineno}", name, namespace[name]
