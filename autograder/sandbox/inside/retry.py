"""Set a notebook up for a retry: the reference stands in for answers that have failed."""

import ast
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from inspect import getattr_static, ismemberdescriptor
from typing import Any

from ..wire import Boot, Retry
from .figures import close_figures
from .notebook import FLAGS, Notebook, Stop

_ARGUMENTS = "_made_with"
_PROTOCOLS = ("__call__", "__iter__", "__len__", "__getitem__")


def prepare_retry(notebook: Notebook, retry: Retry, graded: frozenset[str]) -> None:
    """Put the reference in, and run again only what was made from the answers that it replaces."""
    namespace, program = notebook.namespace, notebook.program
    put_in = _replacing(notebook, retry, graded)
    unchanged = dict(namespace)
    for statement, is_stale in program.to_run_again(retry.asked, retry.replaced, retry.crashing):
        if is_stale:
            put_in()
            notebook.execute(statement)
            unchanged = {name: unchanged[name] for name in unchanged.keys() - statement.binds}
        else:  # a later statement may wrap this very definition
            namespace.update((name, value) for by, name, value in notebook.made if by is statement)
    namespace.update(unchanged)
    put_in()


def run_with_reference(notebook: Notebook, retry: Retry, boot: Boot) -> None:
    """Run the cells in order, and put each of the reference's answers in at its place."""
    stops: list[Stop] = []
    if retry.sources:  # of answer files: they go in again whenever something has been imported
        replace = cache(partial(_replacing, notebook, retry, boot.names))
        imports = (n for n, each in enumerate(notebook.program.statements, 1) if each.is_import)
        stops += [(place, lambda: replace()()) for place in imports]
    for answer in boot.answers:
        if source := retry.answers.get(answer.question):
            put_in = partial(_put_in_answer, notebook, answer.names, source)
            stops.append((notebook.places.replaced_at(answer), put_in))
    notebook.run(retry.asked, stops)


def _put_in_answer(notebook: Notebook, names: Iterable[str], source: str) -> None:
    reference: dict[str, Any] = {"__name__": "__main__"}
    close_figures()
    for node in ast.parse(source).body:
        notebook.announce_reference()
        exec(compile(ast.Module([node], []), "<reference>", "exec", FLAGS, True), reference)
    answers = {name: _fitted(reference[name], notebook.namespace.get(name)) for name in names}
    notebook.namespace.update(answers)
    _put_in(notebook, {name: answer for name, answer in answers.items() if callable(answer)})


def _replacing(notebook: Notebook, retry: Retry, graded: frozenset[str]) -> Callable[[], None]:
    """Runs the reference's definitions, and returns what puts them in."""
    answers: dict[str, Any] = {}
    references = []
    for module, (names, source) in retry.sources.items():
        own = vars(import_module(module))
        reference = {name: own[name] for name in graded & own.keys()} | answers
        reference |= {"__name__": module, "__package__": own.get("__package__")}
        exec(source, reference)
        answers |= {name: _fitted(reference[name], own.get(name)) for name in names}
        references.append((reference, own))

    def put_in() -> None:
        _put_in(notebook, answers)
        for reference, own in references:  # the replacements call the student's other answers
            reference |= {name: own[name] for name in graded & own.keys()}

    return put_in


def _put_in(notebook: Notebook, answers: dict[str, Any]) -> None:
    for module in notebook.program.modules & sys.modules.keys():
        vars(sys.modules[module]).update(answers)


def _fitted(right: Any, own: object) -> Any:
    return _with_extras(right, own) if isinstance(right, type) and isinstance(own, type) else right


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
            with suppress(AttributeError):  # PyTorch keeps a module's layers this way
                return super().__getattr__(name)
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
