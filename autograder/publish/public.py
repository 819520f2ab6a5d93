"""Cut an assignment's modules of checks down to the public checks and what those reach."""

import ast
from collections.abc import Sequence

from ..checks.exercise import Exercise
from ..course.assignment import ENGINE, Assignment
from ..course.template import RUNTIME
from ..errors import UserError
from ..source.names import reached
from ..source.statement import Statement, statements_of

_ENGINE_MODULES = (ENGINE.name, f"{ENGINE.name}.checks")


def public_checks(assignment: Assignment, exercises: Sequence[Exercise]) -> dict[str, str]:
    """Source by file name. Comments are dropped, since they may discuss the hidden checks."""
    modules = {
        path.stem: statements_of(path.read_text(encoding="utf-8-sig"))
        for path in assignment.checks.glob("*.py")
    }
    wanted: dict[str, set[str]] = {}

    def want(module: str, names: set[str]) -> None:
        if module not in modules or names <= wanted.get(module, set()):
            return
        found = wanted[module] = reached(modules[module], {*wanted.get(module, ()), *names, "*"})
        for node in (each.node for each in modules[module] if each.binds & found):
            if isinstance(node, ast.ImportFrom) and node.level:
                if not node.module:
                    where = f"{assignment.checks / module}.py:{node.lineno}"
                    raise UserError(f"{where}: import by name, as `from .module import name`")
                listed = {a.name for a in node.names if (a.asname or a.name) in found}
                want(node.module, found if "*" in listed else listed)
            elif isinstance(node, ast.FunctionDef) and node.decorator_list:
                fixtures = {argument.arg for argument in node.args.args}
                want(module, fixtures)
                want("conftest", fixtures)

    for exercise in exercises:
        for case in exercise.public:
            want(f"test_{case.check.question}", {case.check.name, "pytestmark"})
    return {f"{module}.py": _source(modules[module], names) for module, names in wanted.items()}


def _source(statements: Sequence[Statement], names: set[str]) -> str:
    kept = [statement.node for statement in statements if statement.binds & names]
    for node in kept:
        if isinstance(node, ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in names]
    for inner in ast.walk(ast.Module(kept, [])):
        _import_from_the_runtime(inner)
    return ast.unparse(ast.Module(kept, [])) + "\n"


def _import_from_the_runtime(node: ast.AST) -> None:
    """Students have the engine under another name."""
    if isinstance(node, ast.ImportFrom) and not node.level and node.module in _ENGINE_MODULES:
        node.module = node.module.replace(ENGINE.name, RUNTIME)
    elif isinstance(node, ast.Import):
        for alias in node.names:
            if alias.name in _ENGINE_MODULES:
                alias.name = alias.name.replace(ENGINE.name, RUNTIME)
    elif isinstance(node, ast.Name) and node.id == ENGINE.name:
        node.id = RUNTIME
