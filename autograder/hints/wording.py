"""Pieces of a hint's sentences."""

from collections.abc import Sequence

from ..results import Place

_LONGEST_SOURCE = 90


def quoted(place: Place) -> str:
    """Without its cell, which the notebook and the grader number in different ways."""
    source = place.source.partition("  #")[0].replace("`", "'")
    if len(source) > _LONGEST_SOURCE:
        source = source[:_LONGEST_SOURCE] + " …"
    file = f" of {place.origin}" if place.origin.endswith(".py") else ""
    return f"line {place.line}{file} (`{source}`)"


def capital(text: str) -> str:
    """A name from the code, such as `d_total`, keeps its spelling."""
    return text[:1].upper() + text[1:] if " " in text else f"`{text}`"


def listed(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
