"""What a row of Moodle's worksheet says of a submission, in any language. Imports `dates`."""

import re
from datetime import datetime

from msgspec import Struct

from .dates import read_date

# Each language words "Draft (not submitted)" with brackets, and no other status has any.
_DRAFT = re.compile(r"[(（]|\bdraft\b", re.IGNORECASE)
# Moodle dates the empty attempt that it opens. In another language, that passes for a new one.
_REOPENED = re.compile(r"reopened", re.IGNORECASE)
_YEAR = re.compile(r"\d{4}")
_LABEL = re.compile(r"^\D*?[:：]\s*")


class MoodleStatus(Struct, frozen=True, omit_defaults=True):
    draft: bool = False
    reopened: bool = False
    extension: datetime | None = None
    unread: str = ""  # a date, of submission or of an extension, that was not understood


def read_status(status: str, modified: str) -> tuple[datetime | None, MoodleStatus]:
    """When the work was handed in, and the rest."""
    state, *remarks = status.split(" - ")
    reopened = bool(_REOPENED.fullmatch(state))
    when = extension = None
    unread = ""
    if modified not in ("", "-") and not reopened:
        when = read_date(modified)
        if not when:
            unread = modified
    for remark in filter(_YEAR.search, remarks):  # an extension is the only remark with a date
        extension = read_date(_LABEL.sub("", remark.strip(" -")))
        if not extension:
            unread = remark.strip(" -")
    return when, MoodleStatus(bool(_DRAFT.search(state)), reopened, extension, unread)
