"""Set a notebook up for a retry: the reference stands in for answers that have failed."""

import sys
from contextlib import suppress
from inspect import getattr_static, ismemberdescriptor
from typing import Any

from ..wire import Retry
from .notebook import Notebook

_ARGUMENTS = "_made_with"
_PROTOCOLS = ("__call__", "__iter__", "__len__", "__getitem__")


def prepare_retry(notebook: Notebook, retry: Retry, graded: frozenset[str]) -> None:
    """Put the reference in, and run again only what was made from the answers that it replaces."""
    namespace, program, replaced = notebook.namespace, notebook.program, retry.replaced
    reference: dict[str, Any] = {"__name__": "__main__"}
    exec(retry.source, reference)
    for name in replaced:
        if isinstance(reference[name], type) and isinstance(namespace.get(name), type):
            reference[name] = _with_extras(reference[name], namespace[name])

    def put_in() -> None:
        for module in program.modules & sys.modules.keys():
            vars(sys.modules[module]).update({name: reference[name] for name in replaced})
        # The replacements in turn call the student's other answers.
        reference.update({name: namespace[name] for name in (graded - replaced) & namespace.keys()})

    values, unchanged = notebook.values_among(retry.asked), dict(namespace)
    for statement, is_stale in program.to_run_again(retry.asked, values, replaced, retry.crashing):
        if is_stale:
            put_in()
            notebook.execute(statement)
            unchanged = {name: unchanged[name] for name in unchanged.keys() - statement.binds}
        else:  # a later statement may wrap this very definition
            namespace.update((name, value) for by, name, value in notebook.made if by is statement)
    namespace.update(unchanged)
    put_in()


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
