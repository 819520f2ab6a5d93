"""Code without its comments, docstrings and layout: the part that can change what it does."""

import ast
from functools import lru_cache


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        is_text = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if is_text else node


@lru_cache(maxsize=1024)
def bare(source: str) -> str:
    """Equal for sources that differ in prose alone. Its form depends on the Python in use."""
    try:
        return ast.dump(_WithoutProse().visit(ast.parse(source)))
    except (SyntaxError, ValueError):
        return source


@lru_cache(maxsize=256)
def words(source: str) -> tuple[str, ...]:
    """Its names, numbers and strings, sorted, as every Python finds them."""
    found = []
    pending: list[ast.AST] = [_WithoutProse().visit(ast.parse(source))]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            found.append(str(node.value))
        elif isinstance(node, ast.Name):
            found.append(node.id)
        elif isinstance(node, ast.Attribute):
            found.append(node.attr)
        elif isinstance(node, ast.FunctionDef | ast.alias):
            found.append(node.name)
        elif isinstance(node, ast.ImportFrom):
            found += (node.module or "").split(".")
        if isinstance(node, ast.JoinedStr):  # Pythons differ in how they cut up its text
            pending += [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
        else:
            pending += ast.iter_child_nodes(node)
    return tuple(sorted(found))
