"""`student`, `reference` and their objects: stand-ins that turn each use into a request."""

import reprlib
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ..results import Outcome
from ..sandbox import wire
from ..sandbox.operations import BINARY, COMPARISONS
from ..sandbox.tables import is_instance
from .actions import Action
from .failure import CheckError, Failure

if TYPE_CHECKING:
    from .conversation import Conversation

# Values of these cross as data, so an object that claims to be one is not believed.
_DATA = {"builtins", "collections", "datetime", "decimal", "fractions", "numpy", "pandas"}
_CODE = {"builtins.function": types.FunctionType, "builtins.generator": types.GeneratorType}


class Looked(BaseException):
    """Not an `Exception`, which a check could catch, or a case would report."""


class Unseen:
    """Takes a reply's place while a case is run to see whether it looks at its replies.

    The `expect_` functions let it through, since all that they can do is end the case.
    """

    def _refuse(self, *args: object) -> NoReturn:
        raise Looked

    # `isinstance` asks for `__class__`, and NumPy for `__array_interface__`.
    __getattribute__ = __bool__ = __eq__ = __ne__ = __hash__ = _refuse
    __repr__ = __str__ = __format__ = _refuse


class StandIn:
    """One that stands where the reference gave data is not live: it can only be handed back.

    Otherwise the student's own methods would decide how it compares with the expected value.
    """

    __slots__ = ("_conversation", "_handle", "_is_live", "_made_by")
    _conversation: "Conversation"
    _handle: wire.Handle
    _made_by: Action | None
    _is_live: bool

    def __init__(
        self,
        conversation: "Conversation",
        handle: wire.Handle,
        made_by: Action | None,
        is_live: bool = True,
    ):
        object.__setattr__(self, "_conversation", conversation)
        object.__setattr__(self, "_handle", handle)
        object.__setattr__(self, "_made_by", made_by)
        object.__setattr__(self, "_is_live", is_live)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__name__", "__doc__", "__dict__"):
            raise AttributeError(name)
        self._require_live()
        handle, conversation = self._handle, self._conversation
        is_global = handle.id == wire.NAMESPACE and not handle.name
        conversation.names.add(name if is_global else f".{name}")
        if name in handle.methods and not (is_global and name in conversation.kept):
            conversation.objects.add(f"get {name}")  # the student's may be an attribute
            kind = "method" if handle.id else "function"
            return StandIn(conversation, wire.Handle(handle.id, name, kind), self._made_by)
        owner = self._object()
        return conversation.ask(owner._handle.id, Action("get", owner._made_by, name))

    def __setattr__(self, name: str, value: object) -> None:
        self._require_live()
        owner = self._object()
        if owner._handle.id == wire.NAMESPACE:
            raise CheckError("a check cannot assign to the notebook's globals")
        self._conversation.assign(owner._handle.id, Action("set", owner._made_by, name, (value,)))

    def __call__(self, *args: object, **kwargs: object) -> Any:
        self._require_live()
        action = Action("call", self._made_by, self._handle.name, args, kwargs)
        return self._conversation.ask(self._handle.id, action)

    def __eq__(self, other: object) -> Any:
        """The student's `__eq__` is asked only about two objects of their own."""
        if type(other) is not StandIn or other._conversation is not self._conversation:
            return False
        if self._identity() == other._identity():
            return True
        return self._conversation.may_use("eq") and self._do("eq", self, other)

    def __hash__(self) -> int:
        return hash(self._identity())

    def __bool__(self) -> bool:
        if self._handle.name or self._handle.id == wire.NAMESPACE:
            self._refuse()
        truth = self._do("bool", self)
        return truth if type(truth) is bool else self._refuse()

    def __repr__(self) -> str:
        return str(self._do("repr", self)) if self._is_live and self._made_by else self._label()

    def __instancecheck__(self, value: object) -> bool:
        return type(value) is StandIn and bool(self._do("isinstance", value, self))

    def __subclasscheck__(self, value: object) -> bool:
        return type(value) is StandIn and bool(self._do("issubclass", value, self))

    def __mro_entries__(self, bases: object) -> NoReturn:
        raise CheckError("it subclasses a class of the student's")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` knows it by a library's class that the check has imported."""
        if not self._is_live:
            return StandIn
        for base in self._handle.bases:
            module, _, name = base.rpartition(".")
            found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
            if base in _CODE:
                return _CODE[base]
            if isinstance(found, type) and module.partition(".")[0] not in _DATA:
                return found
        return StandIn

    def _do(self, operation: str, *operands: object) -> Any:
        self._require_live()
        return self._conversation.ask(wire.NAMESPACE, Action("do", None, operation, operands))

    def _require_live(self) -> None:
        if not self._is_live:
            self._refuse()

    def _refuse(self) -> NoReturn:
        reason = f"The result is an object of type {self._handle.kind[:60]}, which is not expected"
        raise Failure(Outcome.WRONG_TYPE, reason, value=self._made_by)

    def _label(self) -> str:
        return f"<{self._handle.kind[:60]}>"

    def _identity(self) -> tuple[int, int, str]:
        return id(self._conversation), self._handle.id, self._handle.name

    def _object(self) -> "StandIn":
        """A function or method is known by name alone until something asks for more."""
        if not self._handle.name:
            return self
        action = Action("get", self._made_by, self._handle.name)
        fetched: StandIn = self._conversation.ask(self._handle.id, action)
        return fetched


def _forward(operation: str, reflected: bool = False) -> Callable[..., Any]:
    def method(self: StandIn, *others: object) -> Any:
        operands = (*others, self) if reflected else (self, *others)
        return self._do(operation, *operands)

    return method


for _name in (
    *(*BINARY, *COMPARISONS.keys() - {"eq", "ne"}, "neg", "pos", "abs", "invert", "round"),
    *("getitem", "setitem", "delitem", "contains", "len", "iter", "next", "reversed"),
    *("str", "format", "int", "float", "dir"),
):
    setattr(StandIn, f"__{_name}__", _forward(_name))
StandIn.__doc__ = property(lambda self: self.__getattr__("__doc__"))  # type: ignore[assignment]
for _name in BINARY:
    setattr(StandIn, f"__r{_name}__", _forward(_name, reflected=True))


class _Brief(reprlib.Repr):
    """Asks nothing of the far side, and keeps to one line."""

    def repr1(self, value: Any, level: int) -> str:
        if type(value) is StandIn:
            return value._label()
        if type(value) is int and value.bit_length() > _MOST_BITS:
            return "<a very large integer>"
        if isinstance(value, np.generic):
            return super().repr1(value.item(), level)
        if type(value).__module__.partition(".")[0] in ("pandas", "datascience", "torch"):
            return self._of_library(value)
        if isinstance(value, np.ndarray):
            return f"<array of shape {value.shape}>"
        for kind in (tuple, dict):
            if isinstance(value, kind) and type(value) is not kind:
                return super().repr1(kind(value), level)
        return super().repr1(value, level)

    def _of_library(self, value: Any) -> str:
        if shape := getattr(value, "shape", None):
            return f"<{type(value).__name__} of shape {tuple(shape)}>"
        if is_instance(value, "datascience", "Table"):
            return f"<Table of shape {value.num_rows, value.num_columns}>"
        return str(value).partition("\n")[0][:60]


_MOST_BITS = 10_000
brief = _Brief().repr
