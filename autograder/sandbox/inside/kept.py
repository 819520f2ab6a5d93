"""Keep a question's answers as they are at its place, for when later cells reuse their names."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from ...source.places import Answer, Places

_AT = "@"  # no name in a notebook has it


def kept_name(name: str, question: str) -> str:
    return f"{name}{_AT}{question}"


def is_kept(name: object) -> bool:
    return isinstance(name, str) and _AT in name


def plain_name(name: str) -> str:
    """What a kept name falls back on, if nothing was kept."""
    return name.partition(_AT)[0]


def keep(namespace: dict[str, Any], answer: Answer, is_used_later: bool) -> None:
    """A copy, if later code could change the original."""
    values = {kept_name(n, answer.question): namespace[n] for n in answer.names if n in namespace}
    if is_used_later:
        with suppress(Exception):  # a generator cannot be copied, for one
            values = copy.deepcopy(values)
    namespace.update(values)


def keeping(
    namespace: dict[str, Any], places: Places, answers: Iterable[Answer]
) -> Iterator[tuple[int, Callable[[], None]]]:
    """What to do at which place, so that each of `answers` is kept."""
    for answer in answers:
        if answer.is_kept:
            place = places.kept_at(answer)
            yield place, partial(keep, namespace, answer, places.is_used_after(place, answer))
