"""Give one of the notebook's functions other code for a while. What it runs cannot run away."""

import ast
import builtins
import gc
import linecache
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ...source.edits import Edit
from ...source.magics import parse_cell
from .notebook import FLAGS

_TURN, _WITHIN = "_a_loop_turns", "_is_within"


class Guards:
    """An edit may make a `while` endless, or have `as_strided` reach outside its array."""

    def __init__(self) -> None:
        self.turns_left = 0
        vars(builtins).update({_TURN: self._turn, _WITHIN: _within})

    def _turn(self) -> None:
        self.turns_left -= 1
        if self.turns_left < 0:
            raise RecursionError("this loop does not end")


def _within(view: np.ndarray) -> np.ndarray:
    owner: Any = view
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    if view.size and isinstance(owner, np.ndarray):
        (low, high), (first, last) = _bounds(view), _bounds(owner)
        if low < first or high > last:
            raise IndexError("this view reaches outside its array")
    return view


def _bounds(array: np.ndarray) -> tuple[int, int]:
    reaches = [(n - 1) * step for n, step in zip(array.shape, array.strides, strict=True)]
    start = array.ctypes.data
    return start + sum(min(r, 0) for r in reaches), start + sum(max(r, 0) for r in reaches)


class _Guarded(ast.NodeTransformer):
    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        turn = ast.Call(ast.Name(_TURN, ast.Load()), [], [])
        node.test = ast.copy_location(ast.BoolOp(ast.Or(), [turn, node.test]), node.test)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "attr", getattr(node.func, "id", "")) != "as_strided":
            return node
        return ast.copy_location(ast.Call(ast.Name(_WITHIN, ast.Load()), [node], []), node)


class Patchable:
    """A function at the top of a cell or module, or a method of a class there."""

    def __init__(self, code: CodeType, node: ast.FunctionDef, owner: str) -> None:
        self.code, self.node = code, node
        self._functions = [f for f in gc.get_referrers(code) if isinstance(f, FunctionType)]
        node.decorator_list = []
        _Guarded().visit(node)
        # In its class, so that `super()` and private names mean what they did.
        self._tree = ast.parse(f"class {owner}: pass" if owner else "pass")
        holder: Any = self._tree.body[0] if owner else self._tree
        holder.body = [node]
        ast.fix_missing_locations(self._tree)
        self._is_method = bool(owner)
        self.size = sum(1 for _ in ast.walk(node))

    @classmethod
    def of(cls, code: CodeType) -> "Patchable | None":
        *owner, name = code.co_qualname.split(".")
        with suppress(SyntaxError, ValueError):
            lines = linecache.getlines(code.co_filename)
            nodes = parse_cell("\n".join(line.rstrip("\n") for line in lines), code.co_filename)
            if owner:
                classes = (n for n in nodes if isinstance(n, ast.ClassDef) and [n.name] == owner)
                nodes = [node for each in classes for node in each.body]
            for node in nodes:
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                    if first == code.co_firstlineno:
                        return cls(code, node, "".join(owner))
        return None

    def apply(self, edit: Edit) -> None:
        """Raises if the edited function does not compile."""
        with edit.made():
            code = compile(self._tree, self.code.co_filename, "exec", FLAGS, True)
        if self._is_method:
            code = next(each for each in code.co_consts if isinstance(each, CodeType))
        inner = (each for each in code.co_consts if isinstance(each, CodeType))
        self._use(next(each for each in inner if each.co_name == self.code.co_name))

    def undo(self) -> None:
        self._use(self.code)

    def _use(self, code: CodeType) -> None:
        for function in self._functions:
            function.__code__ = code
