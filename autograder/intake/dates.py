"""Read the dates that Brightspace and Moodle spell out in a user's language. Imports nothing."""

import re
from datetime import datetime
from functools import lru_cache

_LONGEST = 80
_YEARS = range(2000, 2100)  # any other is of another calendar
# Brightspace writes 1:12 as 112. What may follow is AM or PM, in some language.
_CLOCK = re.compile(
    r"(?P<day>.*?\d{4}.*?)(?<![\d:])(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)(?::\d\d)?(?P<half>\D*)"
)
_WEEKDAY = re.compile(r"\(\D*\)")  # Moodle may give it in another language than the rest
_YEAR_LAST = re.compile(r"\d\d?[-./]\s?\d\d?[-./]\s?\d{4}")


def read_date(text: str) -> datetime | None:
    """Such as "Sep 20, 2024 112 PM". None if in doubt: 01-02-2024 is either of two days."""
    found = _CLOCK.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not found or _YEAR_LAST.search(found["day"]) or int(found["minute"]) > 59:
        return None
    hour = _read_hour(
        _WEEKDAY.sub("", found["day"]), int(found["hour"]), "".join(found["half"].split())
    )
    return hour.replace(minute=int(found["minute"])) if hour else None


@lru_cache(maxsize=4096)  # the library is slow, and a class hands in within a few hundred hours
def _read_hour(day: str, hour: int, half: str) -> datetime | None:
    from dateparser.data.languages_info import language_order

    text = f"{day}{hour}:00 {half}"
    when, language = _parse(text, language_order)
    # With no weekday to go by, "lip" is July in Polish and June in Croatian.
    could_be_another = language != "en" and len(re.findall(r"[^\s\d,.]{3,}", day)) < 2
    if when and could_be_another and _parse(text, language_order[::-1])[0] != when:
        return None
    if when is None or when.tzinfo or when.year not in _YEARS or when.hour % 12 != hour % 12:
        return None
    numbers = [int(number) for number in re.findall(r"\d+", day)]
    in_order = [when.year, when.month, when.day]
    if len(numbers) == 3 and numbers not in (in_order, in_order[::-1]):
        return None
    return when if when.day in numbers else None


def _parse(text: str, languages: list[str]) -> tuple[datetime | None, str]:
    """As the first of `languages` that has all of its words would read it."""
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "NORMALIZE": False}
    found = DateDataParser(languages, use_given_order=True, settings=settings).get_date_data(text)
    return found.date_obj, found.locale
