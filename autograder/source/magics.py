"""Parse a cell as Jupyter would, and turn its magics into the Python that they stand for.

No IPython shell runs. A magic that is not named here installs, draws, explains or waits for a
person, so it does nothing.
"""

import ast
import os
import re
import shlex
from typing import Any

# These only measure or silence the cell under them, whose statements must run one by one.
_WRAPPERS = re.compile(r"\A(\s*(?:#.*\n\s*)*)((?:%%(?:time|timeit|capture|prun)\b.*(?:\n\s*|$))+)")


def binds_nothing(text: str) -> bool:
    """`%%timeit` runs its cell inside a function."""
    found = _WRAPPERS.match(text)
    return bool(found and "%%timeit" in found[2])


def parse_cell(text: str, filename: str) -> list[ast.stmt]:
    text = _WRAPPERS.sub(lambda header: "\n" * header[0].count("\n"), text)
    try:
        tree = ast.parse(text, filename)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        # IPython drops leading blank lines, which would shift every line number.
        blank = text[: len(text) - len(text.lstrip())].count("\n")
        text = "\n" * blank + TransformerManager().transform_cell(text)
        tree = ast.parse(text, filename)
    if "get_ipython" in text:
        _Magics().visit(tree)
    return tree.body


class _Magics(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> Any:
        return _meaning(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        match _meaning(node):
            case [ast.Expr(value)]:
                return value
        return self.generic_visit(node)


def _meaning(call: ast.expr) -> list[ast.stmt]:
    """Empty unless `call` is to a method of `get_ipython()`."""
    match call:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            words = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
        case _:
            return []
    source = _python_for(*words) if method in ("run_line_magic", "run_cell_magic") else ""
    try:
        tree = ast.parse(source or "None")
    except SyntaxError:
        tree = ast.parse("None")  # the magic would have failed, and bound nothing
    for node in ast.walk(tree):
        ast.copy_location(node, call)
    return tree.body


def _python_for(name: str = "", line: str = "", body: str = "", *more: str) -> str:
    if name in ("time", "prun"):
        return line.strip()
    if name not in ("cd", "run", "writefile", "file"):
        return ""
    words = shlex.split(line)
    path = next((word for word in words if not word.startswith("-")), ".")
    if name == "cd":  # the folders of the student's own machine are not here
        return f"__import__('os').path.isdir({path!r}) and __import__('os').chdir({path!r})"
    if name == "run":
        path = os.path.abspath(path if os.path.splitext(path)[1] else f"{path}.py")
        return f"exec(compile(open({path!r}, 'rb').read(), {path!r}, 'exec'), globals())"
    mode = "a" if {"-a", "--append"} & set(words) else "w"
    return f"open({path!r}, {mode!r}).write({body!r})"
