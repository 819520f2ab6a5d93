"""Name each feedback page after its student. Imports the rows."""

import re
import unicodedata
from collections import Counter

from .records import stamp
from .rows import Row

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # to Windows
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[. ]')  # "~" is kept for the names that we alter
_NAME_BYTES = 120


def name_pages(rows: list[Row]) -> None:
    """A hash is added wherever the name is unsafe or could collide."""
    counts = Counter(_folded(row.student) for row in rows)
    for row in rows:
        name = "".join(c if c.isprintable() else "_" for c in _UNSAFE.sub("_", row.student))
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore")
        if _DEVICE.match(name) or not name:
            name = "_" + name
        if name != row.student or counts[_folded(name)] > 1:
            name += "~" + stamp(row.student, row.entry and row.entry.number)[:10]
        ungraded = row.entry and row.entry.attempt and not row.entry.summary
        row.page = "" if ungraded else f"feedback/{name}.html"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text.upper()).casefold()
