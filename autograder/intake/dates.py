"""Read the dates that Brightspace and Moodle spell out in a user's language. Imports nothing."""

import re
from datetime import datetime

# English, French, Spanish, Portuguese, Italian, Dutch and German.
_MONTHS = (
    *("jan|ene|gen", "f[eé][bv]", "m[aä]r|mrt", "a[pbv]r", "ma[yig]|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|ago|ao[uû]", "se[pt]", "o[ckut]t", "nov", "d[eéi][cz]"),
)
_TIME = re.compile(r"(.*)\s(\d\d?)[:_.h]?(\d\d)(?:\s?([ap])\.?m\.?)?")


def read_date(text: str) -> datetime | None:
    """Such as "Sep 20, 2024 112 PM". None if in doubt: 01-02-2024 is either of two days."""
    if not (found := _TIME.fullmatch(text.strip().lower()[:80])):
        return None
    date, hour, minute, half = found.groups()
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    months = [n for n, name in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{name})", date)]
    if len(numbers) == 2 and len(months) == 1:
        numbers = [max(numbers), months[0], min(numbers)]
    try:
        year, month, day = numbers
        hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
        return datetime(year, month, day, hours, int(minute)) if year > 1000 else None
    except (ValueError, OverflowError):
        return None
