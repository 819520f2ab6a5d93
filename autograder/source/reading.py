"""Walk one top-level statement, and note what it binds and how it uses each global name."""

import ast
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from . import libraries


class Use(Enum):
    LOOK = auto()  # the value is only read: it is neither kept nor changed
    ITEMS = auto()  # its items are taken
    CALL = auto()  # it is called, or an attribute of it is taken
    PASS = auto()  # it is handed on whole
    STORE = auto()  # an attribute or an item of it is assigned


LOOK, ITEMS, CALL, PASS, STORE = Use


class Mention(NamedTuple):
    """`name.path`, where `name` is a global, or is empty if `path` starts with a library."""

    name: str
    path: tuple[str, ...]
    use: Use


class _Scope:
    def __init__(self, parent: "_Scope | None", words: set[str], deferred: bool) -> None:
        self.parent = parent
        self.words = words
        self.deferred = deferred  # its code runs when it is called, not with the statement
        self.names: set[str] = set()
        self.imports: dict[str, tuple[str, ...]] = {}
        self.declared_global: set[str] = set()
        self.is_class = False

    def owner_of(self, name: str) -> "_Scope | None":
        """None for a global. A class body may read the global that it is about to hide."""
        scope = self
        while scope.parent and name not in scope.declared_global:
            if name in scope.names and not scope.is_class:
                return scope
            scope = scope.parent
        return None


class Reading:
    """No recursion is used, since a student's expression may nest a thousand deep."""

    def __init__(self, root: ast.stmt) -> None:
        self.now: set[Mention] = set()  # by the statement itself
        self.later: set[Mention] = set()  # by the functions that it defines
        # The globals and each `.attribute` that a method reads; under None, the rest.
        self.words: dict[str | None, set[str]] = {None: set()}
        self.assigned_by_functions: set[str] = set()  # through `global`
        self.own_attributes: set[str] = set()  # assigned on `self`
        # Those assigned on anything else, by the statement and by its functions; "*" by `setattr`.
        self.patched_now: set[str] = set()
        self.patched_later: set[str] = set()
        self.functions: set[str] = set()
        self.calls = False  # whether running the statement calls anything
        self.creates = False  # whether it makes an object that can change

        self._methods = root.body if isinstance(root, ast.ClassDef) else []
        module = _Scope(None, self.words[None], deferred=False)
        self.names, self.imports = module.names, module.imports
        self._found: list[tuple[str, tuple[str, ...], Use, _Scope]] = []
        self._assigned: list[tuple[str, _Scope]] = []
        self._pending: list[tuple[Any, Use, _Scope]] = [(root, PASS, module)]
        for node, use, scope in self._pending:
            if type(node) is not ast.Name:
                visit: Callable[..., None] = _VISITORS.get(type(node), Reading._other)
                visit(self, node, use, scope)
            elif type(node.ctx) is ast.Load:
                self._found.append((node.id, (), use, scope))
            else:
                self._bind(node.id, scope)
                if type(node.ctx) is ast.Del:
                    self._found.append((node.id, (), LOOK, scope))
        self._resolve()
        del self._found, self._assigned, self._pending

    def _resolve(self) -> None:
        """Only now is it known which names are local."""
        for name, path, use, scope in set(self._found):
            mentions = self.later if scope.deferred else self.now
            owner = scope.owner_of(name) if name else None
            if owner is None:
                mentions.add(Mention(name, path, use))
                scope.words.add(name)
            elif name in owner.imports:
                mentions.add(Mention("", owner.imports[name] + path, use))
        self.assigned_by_functions = {n for n, s in self._assigned if n in s.declared_global}

    def _bind(self, name: str, scope: _Scope) -> None:
        scope.names.add(name)
        if scope.parent:
            self._assigned.append((name, scope))

    def _visit(self, nodes: Iterable[ast.AST | None], use: Use, scope: _Scope) -> None:
        for node in nodes:
            if node is not None:
                self._pending.append((node, use, scope))

    def _create(self, use: Use, scope: _Scope) -> None:
        if use is not LOOK and not scope.deferred:
            self.creates = True

    def _patched(self, scope: _Scope) -> set[str]:
        return self.patched_later if scope.deferred else self.patched_now

    def _other(self, node: Any, use: Use, scope: _Scope) -> None:
        for name in _NAME_FIELDS.get(type(node), ()):
            if bound := getattr(node, name):
                self._bind(bound, scope)
        usual = LOOK if use is LOOK and type(node) in _CHOICES else PASS
        for field in node._fields:
            value = getattr(node, field)
            children = value if type(value) is list else [value]
            child_use = _FIELD_USES.get(field, usual)
            for child in children:
                if isinstance(child, ast.AST) and child._fields:
                    self._pending.append((child, child_use, scope))

    def _constant(self, node: ast.Constant, use: Use, scope: _Scope) -> None:
        if type(node.value) is str and node.value.isidentifier():
            scope.words.add(f".{node.value}")  # it may be meant for `getattr`

    def _looks(self, node: ast.AST, use: Use, scope: _Scope) -> None:
        self._visit(ast.iter_child_nodes(node), LOOK, scope)

    def _assign(self, node: ast.Assign, use: Use, scope: _Scope) -> None:
        self._visit([*node.targets, node.value], PASS, scope)

    def _arithmetic(self, node: ast.BinOp, use: Use, scope: _Scope) -> None:
        """The sum of two lists shares their items."""
        self._visit((node.left, node.right), LOOK if use is LOOK else ITEMS, scope)

    def _container(self, node: Any, use: Use, scope: _Scope) -> None:
        if type(node) is not ast.Tuple:
            self._create(use, scope)
        items = [*node.keys, *node.values] if type(node) is ast.Dict else node.elts
        self._visit(items, LOOK if use is LOOK else PASS, scope)

    def _subscript(self, node: ast.Subscript, use: Use, scope: _Scope) -> None:
        if type(node.ctx) is not ast.Load:
            use = STORE
        elif use is not STORE:
            self._create(use, scope)
        self._pending.append((node.value, use if use in (LOOK, STORE) else ITEMS, scope))
        self._pending.append((node.slice, LOOK, scope))

    def _attribute(self, node: ast.Attribute, use: Use, scope: _Scope) -> None:
        base: Any = node
        path: tuple[str, ...] = ()
        while isinstance(base, ast.Attribute):
            base, path = base.value, (base.attr, *path)
        read = path
        if type(node.ctx) is not ast.Load:
            on_self = type(base) is ast.Name and base.id == "self" and len(path) == 1
            (self.own_attributes if on_self else self._patched(scope)).add(node.attr)
            use, read = STORE, path[:-1]
        elif "__dict__" in path:
            self._patched(scope).add("*")
            use = STORE
        elif node.attr in libraries.CONSTANT_ATTRIBUTES and use is not STORE:
            use = LOOK
        elif use not in (LOOK, STORE):
            use = CALL
        for name in read:
            scope.words.add(f".{name}")
            if name in libraries.TELLING_ATTRIBUTES:
                self._found.append(("", ("object", name), use, scope))
        if type(base) is ast.Name:
            self._found.append((base.id, path, use, scope))
        else:
            self._pending.append((base, use, scope))

    def _call(self, node: ast.Call, use: Use, scope: _Scope) -> None:
        name = node.func.id if type(node.func) is ast.Name else ""
        given = PASS
        if name in libraries.ONLY_LOOK or (name == "type" and use is LOOK):
            given = LOOK
        elif name in libraries.ONLY_ITERATE:
            given = ITEMS
        elif name == "vars" and not node.args:
            self._found.append(("", ("builtins", "locals"), CALL, scope))
        elif name in libraries.SET_ATTRIBUTES:
            self._patched(scope).add("*")
        self.calls |= not scope.deferred
        if name != "setattr":
            self._create(given, scope)
        self._pending.append((node.func, LOOK if given is LOOK else CALL, scope))
        self._visit(node.args, given, scope)
        self._visit([keyword.value for keyword in node.keywords], PASS, scope)

    def _augmented(self, node: ast.AugAssign, use: Use, scope: _Scope) -> None:
        if type(node.target) is ast.Name:
            self._found.append((node.target.id, (), STORE, scope))
        self._visit([node.target, node.value], ITEMS, scope)

    def _walrus(self, node: ast.NamedExpr, use: Use, scope: _Scope) -> None:
        """Inside a comprehension it binds outside, so outside a function it may bind a global."""
        self._bind(node.target.id, scope)
        if not scope.deferred:
            self.names.add(node.target.id)
        self._pending.append((node.value, PASS, scope))

    def _comprehension(self, node: Any, use: Use, scope: _Scope) -> None:
        self._create(use, scope)
        inner = _Scope(scope, scope.words, scope.deferred)
        self._pending.append((node.generators[0].iter, ITEMS, scope))
        self._other(node, use, inner)

    def _function(self, node: Any, use: Use, scope: _Scope) -> None:
        words = scope.words
        if type(node) is not ast.Lambda:
            self._declare(node, scope)
            self.functions.add(node.name)
            self._visit([node.returns], LOOK, scope)
            # Special methods run without being named, so they count as the class itself.
            if node in self._methods and not node.name.startswith("__"):
                words = self.words.setdefault(f".{node.name}", set())
        inner, spec = _Scope(scope, words, deferred=True), node.args
        for each in (*spec.posonlyargs, *spec.args, spec.vararg, *spec.kwonlyargs, spec.kwarg):
            if each:
                inner.names.add(each.arg)
                self._visit([each.annotation], LOOK, scope)
        self._visit([*spec.defaults, *spec.kw_defaults], PASS, scope)
        self._visit(node.body if type(node.body) is list else [node.body], PASS, inner)

    def _class(self, node: ast.ClassDef, use: Use, scope: _Scope) -> None:
        self._declare(node, scope)
        self._visit([*node.bases, *(keyword.value for keyword in node.keywords)], CALL, scope)
        inner = _Scope(scope, scope.words, scope.deferred)
        inner.is_class = True
        self._visit(node.body, PASS, inner)

    def _declare(self, node: ast.FunctionDef | ast.ClassDef, scope: _Scope) -> None:
        self._bind(node.name, scope)
        for decorator in node.decorator_list:
            function = decorator.func if type(decorator) is ast.Call else decorator
            name = getattr(function, "attr", None) or getattr(function, "id", None)
            if name in libraries.STATELESS_DECORATORS:
                self._pending.append((function, LOOK, scope))
            else:
                self._pending.append((ast.Call(decorator, [], []), PASS, scope))

    def _import(self, node: ast.Import | ast.ImportFrom, use: Use, scope: _Scope) -> None:
        for alias in node.names:
            path = tuple(alias.name.split("."))
            name = alias.asname or path[0]
            if isinstance(node, ast.ImportFrom):
                path = (*(node.module or "").split("."), *path)
            self._found.append(("", ("import", *path), CALL, scope))
            self._bind(name, scope)
            scope.imports[name] = path[:1] if name == path[0] and type(node) is ast.Import else path

    def _global(self, node: ast.Global, use: Use, scope: _Scope) -> None:
        scope.declared_global.update(node.names)


_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CHOICES = (ast.BoolOp, ast.UnaryOp, ast.IfExp)
_FIELD_USES = {"test": LOOK, "ifs": LOOK, "msg": LOOK, "annotation": LOOK, "iter": ITEMS}
_NAME_FIELDS = {
    **dict.fromkeys((ast.ExceptHandler, ast.MatchAs, ast.MatchStar), ("name",)),
    ast.MatchMapping: ("rest",),
}
_VISITORS: dict[type, Callable[..., None]] = {
    ast.Constant: Reading._constant,
    ast.Assign: Reading._assign,
    ast.AugAssign: Reading._augmented,
    ast.NamedExpr: Reading._walrus,
    ast.BinOp: Reading._arithmetic,
    ast.Subscript: Reading._subscript,
    ast.Attribute: Reading._attribute,
    ast.Call: Reading._call,
    ast.ClassDef: Reading._class,
    ast.Global: Reading._global,
    **dict.fromkeys((ast.Compare, ast.FormattedValue, ast.Slice, ast.Expr), Reading._looks),
    **dict.fromkeys((ast.Tuple, ast.List, ast.Set, ast.Dict), Reading._container),
    **dict.fromkeys(_COMPREHENSIONS, Reading._comprehension),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda), Reading._function),
    **dict.fromkeys((ast.Import, ast.ImportFrom), Reading._import),
}
