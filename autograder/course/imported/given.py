"""What an imported assignment's own code says: its imports, its helpers and its tests' needs."""

import ast
import builtins
import doctest
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from ...source.cells import one_name_each
from ...source.magics import parse_cell
from ...source.statement import Statement
from ...suite import Given, Test
from ...work import Cell
from ..imports import imported_modules, package_of
from .model import Sheet

_CHECKS = re.compile(r"check|test|assert|hash|verif|valid", re.IGNORECASE)
# What a test can reach only from within the student's process.
_OBSTACLES = {
    r"\binspect\b|\bdis\.|__code__|__globals__|__closure__": "it inspects the student's code",
    r"\bmock\b|\bpatch[.(]|\bbuiltins\.\w+ *=[^=]|sys\.stdin": "it patches what an answer uses",
    r"\b(In|Out|_ih|_oh)\[|sys\.modules": "it reads the state of the kernel",
    r"\b(plt|plots|pyplot)\.(gc[af]|get_fignums)\(": "it reads the current figure",
    r"\bos\.(path\.(exists|isfile|isdir|getsize)|listdir|stat)\(|\.(exists|is_file)\(\)": (
        "it looks for the student's files"
    ),
}


def obstacle(test: Test, student_modules: Collection[str]) -> str:
    """Why it cannot be judged outside, as far as its source shows."""
    statements = statements_of_test(test)
    if _imports(statements, student_modules):
        return "it imports a module of the student's"
    code = "\n".join(ast.unparse(each.node) for each in statements)
    return next((why for sign, why in _OBSTACLES.items() if re.search(sign, code)), "")


def given_by(
    sheet: Sheet, packages: Iterable[str], student_modules: Collection[str], seed: int | None
) -> Given:
    statements = list(_statements(_sources(sheet, sheet.solved or sheet.blank)))
    handed_out = {each.outline() for each in _statements(_sources(sheet, sheet.blank))}
    tested = {name for test in sheet.tests for s in statements_of_test(test) for name in s.uses}
    helpers = [
        each
        for each in statements
        if isinstance(each.node, ast.FunctionDef)
        and _CHECKS.search(each.node.name)
        and each.node.name in tested
        and each.outline() in handed_out
        and not re.search(r"NotImplementedError|\.\.\.|\bpass\b", each.outline())
        and sum(each.node.name in other.binds for other in statements) == 1
    ]
    imports = [
        each
        for each in statements
        if each.is_import and each.outline() in handed_out and not _imports([each], student_modules)
    ]
    others = [each for each in statements if each not in helpers and not each.is_import]
    return Given(
        tuple(ast.unparse(each.node) for each in imports),
        tuple(ast.unparse(each.node) for each in helpers),
        frozenset(name for each in others for name in each.reading.names),
        frozenset(name for each in others for name in each.uses),
        bool(sheet.solved),
        frozenset(packages),
        seed,
    )


def imported_by(sheet: Sheet) -> set[str]:
    """The modules that its tests and its other cells import."""
    tests = [each for test in sheet.tests for each in statements_of_test(test)]
    cells = _statements(_sources(sheet, sheet.solved or sheet.blank))
    return _modules(tests) | _modules(cells)


def answers_asked(test: Test) -> set[str]:
    """The names that it uses and does not make. Short ones could be any notebook's."""
    statements = statements_of_test(test)
    names = {name for each in statements for name in each.uses}
    for each in statements:
        if test.kind == "function" and isinstance(each.node, ast.FunctionDef):
            names |= {argument.arg for argument in each.node.args.args}
    own = {name for each in statements for name in each.reading.names}
    return {name for name in names - own if len(name) > 3 and not hasattr(builtins, name)}


def definitions_in(source: str) -> str:
    """The imports, functions and classes of a test cell, which later cells may rely on."""
    kept = (each for each in _statements([source]) if each.only_defines)
    return "\n".join(ast.unparse(each.node) for each in kept)


def statements_of_test(test: Test) -> list[Statement]:
    if test.kind != "doctest":
        return list(_statements([test.source]))
    with suppress(ValueError):  # running it will say what is wrong
        examples = doctest.DocTestParser().get_examples(test.source)
        return list(_statements(example.source for example in examples))
    return []


def _sources(sheet: Sheet, cells: Iterable[Cell]) -> list[str]:
    tests = {test.title for test in sheet.tests if test.kind == "cell"}
    return [
        cell.source
        for number, cell in enumerate(cells, 1)
        if cell.kind == "code"
        and not (number in sheet.notes and sheet.notes[number].grade_id in tests)
    ]


def _statements(sources: Iterable[str]) -> Iterator[Statement]:
    for source in sources:
        with suppress(SyntaxError):
            yield from map(Statement, one_name_each(parse_cell(source, "<cell>")))


def _imports(statements: Iterable[Statement], modules: Collection[str]) -> bool:
    return any(package_of(name) in modules for name in _modules(statements))


def _modules(statements: Iterable[Statement]) -> set[str]:
    """An import under `try` or `if` may well be meant to fail."""
    certain = (each for each in statements if not isinstance(each.node, ast.Try | ast.If))
    return {m for m in imported_modules(certain) if package_of(m) not in sys.stdlib_module_names}
