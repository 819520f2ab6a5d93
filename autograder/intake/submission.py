"""Whose a submission is, and where its bytes are. Imports nothing of ours."""

from datetime import datetime

from msgspec import Struct


class ZipEntry(Struct, frozen=True, array_like=True):
    position: int  # in its zip's directory
    crc: int


class File(Struct, frozen=True, array_like=True):
    name: str  # a relative POSIX path; that of an empty folder ends in "/"
    source: str  # the URI of the file on disk, or of the zip that holds it
    size: int
    packed: ZipEntry | None = None
    order: int = 0  # larger is newer, among the files of one submission
    problem: str = ""  # why it must not be read, worded to follow its name
    dated: float = 0  # seconds since 1970; 0 if unknown


class Member(Struct, frozen=True):
    id: str = ""
    name: str = ""
    email: str = ""


class Submission(Struct, frozen=True, omit_defaults=True):
    """One attempt, as it was handed in."""

    student: str  # the LMS's id, or the name of the file or folder
    digest: str  # changes with anything that `load` reads, and not with where the files are
    lms: str = ""
    name: str = ""  # as the download shows it
    late: bool | None = None  # None when the download does not say
    submitted_at: datetime | None = None  # naive when the download gives no zone
    members: tuple[Member, ...] = ()
    group: str = ""  # a team's name, where the download names only the team
    notes: tuple[str, ...] = ()  # for staff
    problem: str = ""  # why it cannot be graded, if that is known without loading it
    files: tuple[File, ...] = ()
    unread_time: str = ""  # the download's words for the time, if they were not understood
    order: int = 0  # Canvas's highest attachment id
    canvas_file: str = ""  # the download's name for the file to which feedback is a reply
    contents: str = ""  # the same for these files whether they are zipped or not
    source: str = ""  # the folder or zip that it was found in
    among_others: bool = False  # whether that held other students' work too
    dated: float = 0  # of its newest file, in seconds since 1970; 0 if unknown
    zipped: bool = False  # if so, copying the download leaves `dated` as it is
    alias: str = ""  # the LMS's id, if `student` had to differ from it
    attempt: int = 0  # its number in a gradebook
    stored: bytes = b""  # the work as that gradebook keeps it, in place of `files`
