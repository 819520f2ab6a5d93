"""Round figures to hundredths so that they still add up. Also part of the handout."""

import math
from collections.abc import Sequence

_NOISE = 1e-6  # of binary fractions, in hundredths


def rounded(value: float) -> float:
    """Halves go up, as they do in an LMS."""
    return math.floor(value * 100 + 0.5 + _NOISE) / 100


def apportion(parts: Sequence[float], total: float) -> list[float]:
    """Round each part up or down, so that they make the rounded `total`. Exact ones stay."""
    shares = [math.floor(part * 100 + _NOISE) for part in parts]
    rests = [part * 100 - share for part, share in zip(parts, shares, strict=True)]
    inexact = sorted((i for i, rest in enumerate(rests) if rest > _NOISE), key=lambda i: -rests[i])
    lacking = round(rounded(total) * 100) - sum(shares)
    for position in inexact[: max(lacking, 0)]:
        shares[position] += 1
    return [share / 100 for share in shares]


def short(value: float) -> str:
    return f"{rounded(value):.2f}".rstrip("0").rstrip(".")
