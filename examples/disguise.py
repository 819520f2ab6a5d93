"""Disguise code as someone who copied it might, without changing what it does."""

import ast
from random import Random

_DEAD_CODE = (
    "{0} = 0",
    "{0} = [{1} * 2 for {1} in range(3)]",
    "if False:\n    print('not reached')",
    "{0} = len('debug')\n{1} = {0} + 1",
)


def disguised(source: str, seed: int = 0) -> str:
    """Other local names and layout, no comments, methods in another order, and dead code.

    An object's own attributes are renamed too, if they start with `_`.
    """
    chance, tree = Random(seed), ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and _is_private(node.attr):
            node.attr = f"_kept{node.attr[::-1]}"
    for node in tree.body:
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        functions = [each for each in members if isinstance(each, ast.FunctionDef)]
        for function in functions:
            _disguise(function, chance)
        if isinstance(node, ast.ClassDef):
            chance.shuffle(functions)
            node.body = [*(each for each in members if each not in functions), *functions]
    return ast.unparse(tree)


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _disguise(function: ast.FunctionDef, chance: Random) -> None:
    if (
        _is_private(function.name)
        and function.args.args[:1]
        and function.args.args[0].arg == "self"
    ):
        function.name = f"_kept{function.name[::-1]}"
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    new = {name: f"{chance.choice('abtuvz')}{n}" for n, name in enumerate(sorted(own))}
    for name in names:
        name.id = new.get(name.id, name.id)
    if ast.get_docstring(function) and function.body[1:]:
        del function.body[0]
    for block in (node.body for node in nodes if isinstance(node, ast.FunctionDef | ast.For)):
        for _ in range(1 + len(block) // 4):
            number = chance.randrange(10**4)
            dead = chance.choice(_DEAD_CODE).format(f"tmp{number}", f"k{number}")
            place = chance.randrange(len(block))
            block[place:place] = ast.parse(dead).body
