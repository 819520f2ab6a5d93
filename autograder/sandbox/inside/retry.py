"""Set a notebook up for a retry: the reference stands in for answers that have failed."""

import ast
import copy
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from inspect import getattr_static, ismemberdescriptor
from typing import Any

from ...source.names import reached
from ..wire import Boot, Retry
from .notebook import CellStatement, Notebook

_ARGUMENTS = "_made_with"
_PROTOCOLS = ("__call__", "__iter__", "__len__", "__getitem__")
_FAILED = "_a_statement_failed"


def prepare_retry(notebook: Notebook, retry: Retry, boot: Boot) -> None:
    """Put the reference in, and run again only what was made from the answers that it replaces."""
    namespace = notebook.namespace
    reference: dict[str, Any] = {"__name__": "__main__"}
    exec(retry.source, reference)
    for name in retry.replaced:
        if isinstance(reference[name], type) and isinstance(namespace.get(name), type):
            reference[name] = _with_extras(reference[name], namespace[name])

    def put_in() -> None:
        for module in notebook.modules & sys.modules.keys():
            vars(sys.modules[module]).update({name: reference[name] for name in retry.replaced})
        # The replacements in turn call the student's other answers.
        others = boot.names.difference(retry.replaced).intersection(namespace)
        reference.update({name: namespace[name] for name in others})

    put_in()
    _run_again(notebook, retry, boot, put_in)
    put_in()


def _run_again(notebook: Notebook, retry: Retry, boot: Boot, put_in: Callable[[], None]) -> None:
    namespace, live = notebook.namespace, notebook.live_statements()
    final = dict(namespace)
    wanted = reached(live, retry.asked, but=retry.replaced)
    values = notebook.values_among(retry.asked)
    afresh = notebook.builders_of(values)
    stale = set(retry.replaced)
    for statement in notebook.statements:
        was_stopped = (statement.cell, statement.index) in boot.skip and statement.binds & values
        is_wanted = statement in afresh or statement.binds & wanted
        if not is_wanted or not (statement.has_run or was_stopped):
            continue
        patched = statement.binds - statement.reading.names
        if patched & retry.replaced or (statement.binds and statement.binds <= retry.replaced):
            continue
        evaluated = {mention.name for mention in statement.reading.now} | statement.binds
        if statement.reading.calls:
            evaluated = reached(live, evaluated)
        if statement.reading.functions & retry.crashing:
            statement = _stepping_over_errors(statement, retry.crashing)
        elif statement not in afresh and not evaluated & stale:
            namespace.update(statement.made)  # a later statement may wrap this very one
            continue
        notebook.execute(statement)
        stale |= statement.binds
        put_in()
    for name in namespace.keys() - final.keys() - stale:
        del namespace[name]
    namespace.update({name: value for name, value in final.items() if name not in stale})


def _with_extras(right: type, own: type) -> type:
    """Later answers may rely on what only the student's class has, such as a helper method."""

    class Replacement(right):  # type: ignore[misc]
        def __init__(self, *args: object, **kwargs: object) -> None:
            self.__dict__[_ARGUMENTS] = args, kwargs
            super().__init__(*args, **kwargs)

        @property  # type: ignore[misc]
        def __class__(self) -> type:
            """So that `isinstance` knows it by the student's base classes too."""
            return own if type(self) is Replacement else type(self)

        def __getattr__(self, name: str) -> Any:
            if name.startswith("__") or _ARGUMENTS not in vars(self):
                raise AttributeError(name)
            member: Any = getattr_static(own, name, None)
            if hasattr(member, "__get__") and not ismemberdescriptor(member):
                return member.__get__(self, own)
            # Whatever else there is, the student's constructor would have made.
            args, kwargs = vars(self)[_ARGUMENTS]
            made: Any = object.__new__(own)
            with suppress(Exception):
                made.__init__(*args, **kwargs)
            return self.__dict__.setdefault(name, getattr(made, name))

    for name in set(dir(own)) - set(dir(right)):
        member = getattr_static(own, name, None)
        stores_elsewhere = isinstance(member, property) and member.fset
        if name in _PROTOCOLS or stores_elsewhere:
            setattr(Replacement, name, member)
    Replacement.__name__, Replacement.__module__ = right.__name__, right.__module__
    return Replacement


def _stepping_over_errors(statement: CellStatement, methods: Collection[str]) -> CellStatement:
    """A copy in which `methods` go on after a statement that fails, and then return None.

    So a method that crashes still stores whatever it can for the next one.
    """
    node = copy.deepcopy(statement.node)
    for function in [each for each in ast.walk(node) if isinstance(each, ast.FunctionDef)]:
        if function.name in methods:
            function.body = [*ast.parse(f"{_FAILED} = False").body, *map(_guarded, function.body)]
    return CellStatement(node, statement.cell, statement.index)


def _guarded(statement: ast.stmt) -> ast.stmt:
    guard: Any = ast.parse(f"try: pass\nexcept Exception: {_FAILED} = True").body[0]
    guard.body = [statement]
    for node in ast.walk(statement):
        if isinstance(node, ast.Return) and node.value:
            choice: Any = ast.parse(f"None if {_FAILED} else _", mode="eval").body
            choice.orelse, node.value = node.value, choice
    return guard  # type: ignore[no-any-return]
