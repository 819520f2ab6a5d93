"""What staff decide about lateness and dropped questions. Imports nothing of ours."""

import math
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct
from msgspec.structs import replace

Percent = Annotated[float, Meta(ge=0, le=100)]
WAIVED = "waived"
_MINUTES_A_DAY = 24 * 60
_FURTHEST_ZONES = (timezone(timedelta(hours=14)), timezone(timedelta(hours=-12)))


class Lateness(Struct, frozen=True):
    percent: float | None = 0  # None when what is known does not settle it
    text: str = ""  # fit for the student, like all that follows
    handed_in: str = ""
    due: str = ""
    extended_to: str = ""
    rate: str = ""  # how the percentage comes about


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    due: str = ""
    timezone: str = ""  # of every time that has no offset, the download's included
    grace_minutes: Annotated[int, Meta(ge=0)] = 0
    late_percent: Percent = 0
    late_percent_per_day: Percent = 0
    late_max_percent: Percent = 100
    extensions: dict[str, str] = {}  # a student's own due date, or WAIVED
    dropped: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        try:
            self._zone()
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"timezone {self.timezone!r} is not a name such as 'Europe/Paris'"
            ) from None
        if self.due:
            self._deadline(self.due)
        elif self.late_percent_per_day:
            raise ValueError("late_percent_per_day needs a `due` date to count the days from")
        for date in set(self.extensions.values()) - {WAIVED}:
            self._deadline(date)

    @property
    def penalises(self) -> bool:
        return self._percent(math.inf) > 0

    def lateness(
        self,
        at: datetime | None,
        flag: bool | None,
        extension: str = "",
        granted: datetime | None = None,
        unknown: str = "",
    ) -> Lateness:
        """Judge a submission by its time or, failing that, by the LMS's late flag.

        `extension` is the policy's own and `granted` is the LMS's; the kinder one holds.
        `unknown` says why a time that the LMS has is not to hand.
        """
        if extension == WAIVED:
            judged = Lateness(0, "lateness waived")
        elif at and (extension or self.due):
            choices = [self._by_time(at, extension)]
            if granted and self.due:
                choices.append(self._by_time(at, granted))
            judged = min(choices, key=lambda c: math.inf if c.percent is None else c.percent)
        else:
            judged = self._by_flag(flag, extension)
        if unknown and self.penalises and self.due and (judged.percent or not judged.text):
            judged = Lateness(None, unknown)
        due = self._written(self._deadline(self.due)) if self.due else ""
        return replace(judged, handed_in=self._written(at) if at else "", due=due)

    def _by_time(self, at: datetime, extension: str | datetime) -> Lateness:
        due = extension or self.due
        known_zone = at.tzinfo or self._zone()
        zones = [known_zone] if known_zone else _FURTHEST_ZONES
        readings = []
        for zone in zones:
            # An LMS gives its extension in the zone of its other times.
            deadline = self._deadline(due) if isinstance(due, str) else due.replace(tzinfo=zone)
            # Without an offset, a time in the hour that the clocks repeat has two readings.
            for fold in (0, 1):
                readings.append(at.replace(tzinfo=zone, fold=fold).astimezone(UTC) - deadline)
        minutes = [reading // timedelta(minutes=1) for reading in readings]
        least, most = min(minutes), max(minutes)
        if self._percent(least) != self._percent(most):
            judged = Lateness(None, f"handed in at {at:%Y-%m-%d %H:%M}, time zone unknown")
        elif most <= 0:
            judged = Lateness(0, "on time, with an extension" if extension else "on time")
        else:
            judged = Lateness(self._percent(most), _how_late(least, most), rate=self._rate(most))
        if not extension:
            return judged
        own = self._deadline(due) if isinstance(due, str) else due
        return replace(judged, extended_to=self._written(own))

    def _by_flag(self, flag: bool | None, extension: str) -> Lateness:
        if not flag:
            return Lateness(0, "" if flag is None else "on time")
        if extension and self.penalises:
            return Lateness(None, "flagged late, with no time to hold against the extension")
        if self._percent(1) != self._percent(math.inf):
            return Lateness(None, "flagged late, with no time to say by how much")
        return Lateness(self._percent(1), "flagged late", rate=self._rate(1))

    def _rate(self, minutes: int) -> str:
        if not self.penalises:
            return ""
        if minutes <= self.grace_minutes:
            return f"within the grace period of {self.grace_minutes} minutes"
        parts = []
        if self.late_percent:
            parts.append(f"{self.late_percent:g}% for being late")
        if self.late_percent_per_day:
            parts.append(f"{self.late_percent_per_day:g}% for each day begun")
        rate = ", and ".join(parts)
        return f"{rate}, up to {self.late_max_percent:g}%" if self.late_max_percent < 100 else rate

    def _written(self, moment: datetime) -> str:
        if self.timezone:
            zone = self._zone()
            moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}".strip()

    def timestamp(self, moment: datetime) -> float:
        """With no `timezone`, a time without an offset is taken as this machine's."""
        return moment.replace(tzinfo=moment.tzinfo or self._zone()).timestamp()

    def _percent(self, minutes: float) -> float:
        if minutes <= self.grace_minutes:
            return 0
        days = math.ceil(min(minutes / _MINUTES_A_DAY, 1e9))
        return min(self.late_percent + days * self.late_percent_per_day, self.late_max_percent)

    def _zone(self) -> tzinfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def _deadline(self, text: str) -> datetime:
        whole_day = re.fullmatch(r"\d{4}-?\d\d-?\d\d", text)
        try:
            moment = datetime.fromisoformat(f"{text} 23:59" if whole_day else text)
        except ValueError:
            raise ValueError(f"{text!r} is not a date such as '2027-02-15 23:59'") from None
        if not (moment.tzinfo or self.timezone):
            raise ValueError(f"{text!r} has no time zone: set `timezone`, or add an offset")
        return moment.replace(tzinfo=moment.tzinfo or self._zone())


def _how_late(least: int, most: int) -> str:
    """Between so many minutes."""
    if least != most:
        return "late" if least > 0 else "possibly late"
    days, rest = divmod(most, _MINUTES_A_DAY)
    parts = zip((days, *divmod(rest, 60)), ("d", "h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) + " late"
