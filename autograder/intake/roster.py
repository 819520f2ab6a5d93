"""Read a class list: an LMS's gradebook export, or a plain one. Imports `moodle_status`."""

import csv
import io
import re
import unicodedata
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from ..errors import UserError
from ..limits import MB
from .moodle_status import MoodleStatus, read_status

MAX_ROSTER_MB = 50
MAX_TITLE_ROWS = 20  # above the headings

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251"]
_ROLES = {  # patterns for headings, as `fold` leaves them
    "id": r"(student|user|sisuser|orgdefined|integration|canvas)?(id|identifier|number|no)|sid"
    r"|idnumber|matrikel(nummer|nr)|idnummer|numero(d?etudiant|didentification)|matricul[ae]",
    "login": r"user(name)?|(sis)?login(id)?|netid|benutzername|gebruikersnaam|nomdutilisateur"
    r"|nombredeusuario|nomedousuario",
    "email": r"e?mail(add?resse?)?|courriel|adressedecourriel|(direccionde)?correo(electronico)?",
    "name": r"students?|(student|full)?name|vollstandigername|nomcomplet|nombrecompleto",
    "first": r"(first|given)name|first|vorname|prenom|nombre|voornaam",
    "last": r"(last|family|sur)name|last|nachname|nom|apellidos?|achternaam",
    "group": r"(group|team)(name)?|gruppe|groupe|grupp?o|groep",
    "section": r"(course|lab|tutorial)?sections?(name|code)?|seccion|sezione|turma",
}
_FOOTERS = ("total", "totals", "average", "mean", "count")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_DATE_OR_DASH = re.compile(r"-|.{0,40}\d{4}.{0,40}\d[:.h]\d\d.{0,6}")
_PARTICIPANT = re.compile(r"\D+(\d+)")


class Person(Struct, frozen=True, omit_defaults=True):
    key: str  # unique; the id in the file names of the LMS's download, where the two share one
    name: str
    ids: tuple[str, ...] = ()  # every id, login and address
    group: str = ""
    submitted_at: datetime | None = None  # from Moodle's worksheet, in its reader's time zone
    section: str = ""
    moodle: MoodleStatus = MoodleStatus()

    @property
    def email(self) -> str:
        return next((each for each in self.ids if "@" in each), "")


class Roster(Struct, frozen=True):
    lms: str  # "" for a plain list
    people: tuple[Person, ...]


class Sheet(Struct):
    """A roster with its shape, from which an upload is made."""

    lms: str
    headings: list[str]
    rows: list[list[str]]  # as wide as the headings
    roles: dict[str, list[int]]  # the columns of each of _ROLES, and of those in `_moodle_roles`
    separator: str
    encoding: str = "utf-8"

    def cells(self, row: list[str], *roles: str) -> list[str]:
        found = (row[i] for role in roles for i in self.roles.get(role, ()))
        return [cell for cell in found if cell]

    def cell(self, row: list[str], role: str) -> str:
        return next(iter(self.cells(row, role)), "")

    def person(self, row: list[str]) -> Person | None:
        """None for a row that is not a student's."""
        order = ("login", "id") if self.lms == "blackboard" else ("id", "login")
        ids = [_plain_id(cell) for cell in self.cells(row, *order, "email")]
        name = " ".join(self.cells(row, "first", "last") or self.cells(row, "name")[:1])
        if self.lms == "moodle":
            participant = _PARTICIPANT.fullmatch(self.cell(row, "participant"))
            ids = [participant[1], participant[0], *ids] if participant else []
        elif not self.lms:  # "student" may head logins as well as names
            ids = [*ids, *self.cells(row, "name")] or [name]
        ids = list(dict.fromkeys(filter(fold, ids)))
        footer = ids and fold(ids[0]) in _FOOTERS and name in ("", ids[0])
        if not ids or footer or (self.lms == "canvas" and _is_test_student(name, ids)):
            return None
        when, status = read_status(self.cell(row, "status"), self.cell(row, "submitted"))
        group, section = self.cell(row, "group"), self.cell(row, "section")
        return Person(ids[0], name, tuple(ids), group, when, section, status)

    def roster(self, path: Path) -> Roster:
        people: dict[str, Person] = {}
        for person in filter(None, map(self.person, self.rows)):
            if re.fullmatch(r"\d[.,]\d+E\+\d+", person.key):
                raise UserError(
                    f"{path}: a spreadsheet has rounded the id {person.key}. Export the roster "
                    "again, and use it without saving it from a spreadsheet."
                )
            first = people.setdefault(person.key, person)
            if (first.ids, first.name) != (person.ids, person.name):
                raise UserError(f"{path} gives the id {person.key} to two different rows.")
        if not people:
            raise UserError(f"{path} lists no students.")
        return Roster(self.lms, tuple(people.values()))


def fold(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isalnum())


def looks_like_a_team(name: str) -> bool:
    return any(re.fullmatch(_ROLES["group"], fold(word)) for word in re.findall(r"[^\W\d_]+", name))


def number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def read_roster(path: Path) -> Roster:
    return read_sheet(path).roster(path)


def read_sheet(path: Path) -> Sheet:
    text, encoding = _read_text(path)
    try:
        # Detectors are misled by "Last, First" and decimal commas; the known headings are not.
        sheets = [_sheet(text, separator) for separator in ",;\t|"]
    except csv.Error as error:
        raise UserError(f"{path} is not a table: {error}.") from None
    sheet = max(sheets, key=_fit)
    sheet.encoding = encoding
    for row in sheet.rows:
        if len(row) > len(sheet.headings):
            raise UserError(
                f"{path}: the row that starts with {row[0]!r} has more cells than there are "
                f"headings. Put quotes around any cell that holds {sheet.separator!r}."
            )
    return sheet


def _read_text(path: Path) -> tuple[str, str]:
    """With the encoding for an upload, which has a byte order mark if the roster has one."""
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_ROSTER_MB * MB + 1)
    except OSError as error:
        raise UserError(f"The roster {path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_ROSTER_MB * MB:
        raise UserError(f"{path} is larger than the limit of {MAX_ROSTER_MB} MB on a roster.")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    # The library takes an emoji for a sign of the wrong encoding, but nothing is UTF-8 by chance.
    reading = min(readings, key=lambda each: each.encoding != "utf_8", default=None)
    if reading is None or "\0" in str(reading):
        raise UserError(f"{path} is not a text file. Save the roster as CSV, in UTF-8.")
    if not reading.bom:
        return str(reading), "utf-8"
    return str(reading), "utf-16" if reading.encoding == "utf_16" else "utf-8-sig"


def _fit(sheet: Sheet) -> tuple[bool, int, int]:
    known = sum(map(len, sheet.roles.values())) if any(sheet.headings) else 0
    return bool(sheet.lms), known, sum(len(row) > 1 and bool(row[1]) for row in sheet.rows)


def _sheet(text: str, separator: str) -> Sheet:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    stripped = ([cell.strip() for cell in row] for row in reader)
    rows = [row for row in stripped if any(row)]
    for row in rows:
        while not row[-1]:
            row.pop()
    if rows and re.fullmatch(r"sep=.?", rows[0][0]):  # Excel's own hint
        del rows[0]
    margin = min((next(i for i, cell in enumerate(row) if cell) for row in rows), default=0)
    rows = [row[margin:] for row in rows]
    sheets = []
    for n, row in enumerate(rows[:MAX_TITLE_ROWS]):
        sheet = _headed(row, [other for other in rows[n:] if other != row], separator)
        known = sheet.roles.keys() - {"group", "section"}
        # One familiar word may be a student's name: then the rows around it look the same.
        like_data = (n and len(rows[n - 1]) == len(row) > 1) or any(
            row[i : i + 1] == other[i : i + 1]
            for other in sheet.rows[:1]
            for role in known
            for i in sheet.roles[role]
        )
        fewest = 2 if like_data else 1
        if sheet.lms or len(known) >= fewest:
            sheets.append(sheet)
    sheet = max(sheets or [_unheaded(rows, separator)], key=lambda s: (bool(s.lms), len(s.roles)))
    sheet.rows = [row + [""] * (len(sheet.headings) - len(row)) for row in sheet.rows]
    return sheet


def _headed(headings: list[str], rows: list[list[str]], separator: str) -> Sheet:
    folded = list(map(fold, headings))
    roles = {
        role: found
        for role, pattern in _ROLES.items()
        if (found := [i for i, heading in enumerate(folded) if re.fullmatch(pattern, heading)])
    }
    if "first" in roles and "last" not in roles and "name" in roles:  # "Name, Vorname"
        roles["last"] = roles.pop("name")
    if len(roles.get("name", ())) > 1 and "student" in folded:  # "Student, Name"
        roles["name"].remove(folded.index("student"))
        roles["login"] = [folded.index("student"), *roles.get("login", ())]
    lms = ""
    if "id" in folded and "section" in folded and {"student", "lastname"} & {*folded}:
        lms, roles["id"] = "canvas", sorted(roles["id"], key=lambda i: folded[i] != "id")
    elif {"orgdefinedid", "endoflineindicator"} & {*folded}:
        lms = "brightspace"
    elif len(headings) > 2 and any(re.search(r"\[Total Pts|\] \|\d+$", h) for h in headings):
        lms, roles = "blackboard", {"last": [0], "first": [1], "login": [2]} | roles
    elif (maximum := _moodle_maximum(folded, rows[:MAX_TITLE_ROWS])) is not None:
        lms, roles = "moodle", _moodle_roles(folded, rows, roles, maximum)
    return Sheet(lms, headings, rows, roles, separator)


def _moodle_roles(
    folded: list[str], rows: list[list[str]], roles: dict[str, list[int]], maximum: int
) -> dict[str, list[int]]:
    def holds_dates(i: int) -> bool:
        cells = {row[i] for row in rows if i < len(row)} - {""}
        return bool(cells) and all(_DATE_OR_DASH.fullmatch(cell) for cell in cells)

    def column(english: str, *otherwise: int) -> list[int]:
        return [folded.index(english)] if english in folded else list(otherwise)

    dates = list(filter(holds_dates, range(maximum + 1, len(folded))))
    participant = column("identifier", 0)
    is_nameless = folded[1] == "status" or 1 in roles.get("email", ())  # as in blind marking
    # The status is the one column in which Moodle strings several remarks together.
    strung = (i for i in range(1, maximum) if all(" - " in "".join(r[i : i + 1]) for r in rows))
    return {
        "name": [] if is_nameless else [1],
        **roles,
        "id": [i for i in roles.get("id", ()) if i not in participant],
        "participant": participant,
        "grade": column("grade", maximum - 1),
        "maximum": [maximum],
        # A workflow state may stand between the maximum and this one.
        "changeable": column("gradecanbechanged", maximum + 1, maximum + 2),
        "submitted": column("lastmodifiedsubmission", *dates[:-1][:1]),
        "grade_modified": column("lastmodifiedgrade", *dates[-1:]),
        "status": column("status", *strung)[:1],
    }


def _moodle_maximum(folded: list[str], rows: list[list[str]]) -> int | None:
    """Moodle translates its headings, so a worksheet is also known by its shape."""
    for heading in ("maximumgrade", "scale"):
        if heading in folded and "identifier" in folded:
            return folded.index(heading)
    participants = [row for row in rows if len(row) > 4]
    words = {re.sub(r"\d+$", "#", row[0]) for row in participants}
    if len(words) != 1 or not re.fullmatch(r"\D+#", words.pop()) or re.search(r"\d$", folded[0]):
        return None
    for i in reversed(range(3, len(folded) - 2)):
        values = {"".join(row[i : i + 1]) for row in participants}
        if len(values) == 1 and number(*values):
            return i
    return None


def _unheaded(rows: list[list[str]], separator: str) -> Sheet:
    """Ids and addresses show by their look; the rest of a row is the name."""
    width = max(map(len, rows), default=0)
    columns = [[row[i] for row in rows if i < len(row) and row[i]] for i in range(width)]
    like_ids = [
        i
        for i, cells in enumerate(columns)
        if len(set(cells)) == len(cells)
        and all(re.fullmatch(r"\S*[\d@]\S*" if i or width == 2 else r"\S+", c) for c in cells)
    ]
    rest = [i for i in range(width) if i not in like_ids]
    if not like_ids and any(" " in cell for column in columns[1:] for cell in column):
        like_ids, rest = [0], rest[1:]
    return Sheet("", [""] * width, rows, {"id": like_ids, "first": rest[:2]}, separator)


def _plain_id(cell: str) -> str:
    """Without Brightspace's # and what spreadsheets add."""
    return re.sub(r"^[#']|^=\"|\"$|(?<=\d)[.,]0+$", "", cell)


def _is_test_student(name: str, ids: list[str]) -> bool:
    """Canvas's Student View has a hash for a login, or none; a real student may share its name."""
    real = any(not re.fullmatch(r"[0-9a-f]{40}", other) for other in ids[1:])
    return fold(name) in ("studenttest", "teststudent") and not real
