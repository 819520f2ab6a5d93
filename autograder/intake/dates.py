"""Read the dates that Brightspace and Moodle spell out in a user's language. Imports nothing."""

import re
from datetime import datetime
from functools import lru_cache

_LONGEST = 80
_YEARS = range(2000, 2100)  # any other is of another calendar
# Brightspace writes 1:12 as 112. What may follow is AM or PM, in some language.
_CLOCK = re.compile(
    r"(?P<day>.*\d{4}.*?)(?<!\d)(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)(?P<half>\D*)"
)
_YEAR_LAST = re.compile(r"\d\d?[-./]\s?\d\d?[-./]\s?\d{4}")


def read_date(text: str) -> datetime | None:
    """Such as "Sep 20, 2024 112 PM". None if in doubt: 01-02-2024 is either of two days."""
    found = _CLOCK.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not found or _YEAR_LAST.search(found["day"]) or int(found["minute"]) > 59:
        return None
    hour = _read_hour(found["day"], int(found["hour"]), found["half"].strip())
    return hour and hour.replace(minute=int(found["minute"]))


@lru_cache(maxsize=4096)  # the library is slow, and a class hands in within a few hundred hours
def _read_hour(day: str, hour: int, half: str) -> datetime | None:
    from dateparser.date import DateDataParser

    parser = DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    when: datetime | None = parser.get_date_data(f"{day}{hour}:00 {half}").date_obj
    if when is None or when.tzinfo or when.year not in _YEARS or when.hour % 12 != hour % 12:
        return None
    numbers = [int(number) for number in re.findall(r"\d+", day)]
    if len(numbers) == 3 and numbers != [when.year, when.month, when.day]:
        return None
    return when if when.day in numbers else None
