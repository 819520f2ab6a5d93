"""What is left of a line when its names and its spelling are taken away."""

import builtins
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from keyword import iskeyword

from msgspec import Struct

from .lines import CLOSING, OPENING, nesting

_ASSIGNS = {"=", *(f"{sign}=" for sign in ("**", "//", "<<", ">>", *"-+*/%@&|^"))}
_BUILT_IN = frozenset(dir(builtins))
_NAME, _TEXT = "name", "text"


class Shape(Struct, frozen=True):
    form: int  # a hash, which holds within one process
    size: int  # in tokens
    names: tuple[str, ...]  # in order of first use; an object's own attributes start with a dot
    sets: tuple[str, ...]  # those of `names` that it gives a new value
    only_sets: bool  # whether it does nothing else, as far as its text shows


@lru_cache(maxsize=2**16)
def shape_of(line: tuple[str, ...], receiver: str) -> Shape:
    """`receiver` is what the method around it calls `self`."""
    tokens = _without_optional_signs(line)
    form: list[object] = []
    names: dict[str, int] = {}
    sets = []
    end_of_targets = _end_of_targets(tokens)
    depth, previous, is_own = 0, "", False
    for position, token in enumerate(tokens):
        following = tokens[position + 1] if position + 1 < len(tokens) else ""
        if token == receiver and following == "." and previous != ".":
            is_own = True
        elif token == "." and is_own:
            pass
        elif not token.isidentifier() or iskeyword(token):
            depth += nesting(token)
            form.append(_literal(token))
        elif not is_own and _is_not_chosen(previous, token, following, depth):
            form.append(token)
        else:
            name = f".{token}" if is_own else token
            form.append((_NAME, names.setdefault(name, len(names))))
            if position < end_of_targets and not depth and following not in ("[", "."):
                sets.append(name)
            is_own = False
        previous = token
    is_plain = tokens[end_of_targets] == "=" and not {"[", "."} & set(tokens[:end_of_targets])
    return Shape(hash(tuple(form)), len(form), tuple(names), tuple(sets), is_plain)


def _is_not_chosen(previous: str, name: str, following: str, depth: int) -> bool:
    """Another object's attribute, a keyword argument or a built-in: none can be renamed."""
    is_keyword_argument = depth > 0 and following == "="
    return previous == "." or is_keyword_argument or (following == "(" and name in _BUILT_IN)


def _end_of_targets(tokens: list[str]) -> int:
    """0 if it assigns nothing."""
    signs = {"in"} if tokens[0] == "for" else _ASSIGNS
    depth = 0
    for position, token in enumerate(tokens):
        depth += nesting(token)
        if not depth and token in signs:
            return position
    return 0


def _without_optional_signs(line: tuple[str, ...]) -> list[str]:
    """Formatters add and remove round brackets that only group, and the last comma of a list."""
    kept: list[str] = []
    only_groups: list[bool] = []  # for each bracket that is open
    for previous, token in pairwise(("", *line)):
        if token in OPENING:
            is_call = previous in CLOSING or (previous.isidentifier() and not iskeyword(previous))
            only_groups.append(token == "(" and not is_call)
            if only_groups[-1]:
                continue
        elif token in CLOSING:
            if previous == ",":
                kept.pop()
            if only_groups and only_groups.pop():
                continue
        kept.append(token)
    return kept or list(line)


def _literal(token: str) -> object:
    """`1.` and `1.0` are one number, and a message is as easily reworded as a comment."""
    if token[-1] in "'\"":
        return token[1:-1] if token[1:-1].isidentifier() else _TEXT
    if token[0].isdigit() or (token[0] == "." and token != "."):
        with suppress(ValueError):
            return float(token)
    return token
