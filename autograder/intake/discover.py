"""Decide whose files are whose, in folders, zips and loose files. Imports the rest of intake."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ..errors import Unreadable, UserError
from ..limits import Limits
from . import downloads, files
from .helpers import follow_imports
from .notebook import read_cells
from .submission import File, Submission

FEW = 5  # more notebooks than this, side by side, are a class's however they are named

_STAFF_FILE = re.compile(  # what lies beside a class's work, and is nobody's submission
    r"\.[^/]*/.*|\..*|(?:readme|licen[cs]e|roster)(?:\.md|\.txt)?|requirements\.txt|otter_config\.json"
    r"|[^/]*\.(?:csv|tsv|xlsx?|ods|ya?ml|toml|log|otter)",
    re.IGNORECASE,
)
_OWN_FOLDER = re.compile(r"selfcheck/|__zip_filename__")  # from the handout, or Otter's export

Units = dict[str, list[File]]


def discover(
    paths: Sequence[Path], limits: Limits, exclude: Sequence[Path] = (), *, assignment: str = ""
) -> list[Submission]:
    """The name of the `assignment` helps to tell one student's zip from a small class's."""
    finder = _Finder(limits, files.family(assignment) or None)
    skipped = {str(path.resolve()) for path in exclude}
    found: list[tuple[Path, Submission]] = []
    loose: dict[Path, list[File]] = defaultdict(list)
    listings = {}
    for path in {os.path.abspath(path): Path(os.path.abspath(path)) for path in paths}.values():
        if str(path.resolve()) in skipped and len(paths) > 1:
            continue
        if path.is_dir():
            listings[path] = _list_folder(path, skipped)
        elif inside := finder.within([file := _named_file(path)], 2):
            found += [(path, submission) for submission in inside]
        else:
            loose[path.parent].append(file)

    # `grade class/*` names each student's folder, and each holds a notebook of one name.
    small = {p: _families(ls) for p, ls in listings.items() if finder.is_one_students(ls, 2)}
    seen = Counter(family for families in small.values() for family in families)
    for path, listing in listings.items():
        names = small.get(path, ())
        one_of_many = len(paths) > 1 and any(n == finder.assignment or seen[n] > 1 for n in names)
        inside = finder.folder(listing)
        if not _is_download(inside) and (one_of_many or _is_handout(listing)):
            inside = [_submission(files.printable(path.name), listing)]
        if not inside:
            raise UserError(f"{path} holds no submissions.")
        found += [(path, submission) for submission in inside]
    for folder, listing in loose.items():
        if len(listing) == 1 and len(list(folder.glob("*.[iI][pP][yY][nN][bB]*"))) == 1:
            listing += _imported(listing[0], partial(_beside, folder), limits)
        inside = finder.flat(listing) or [_submission(file.name, [file]) for file in listing]
        found += [(folder, submission) for submission in inside]
    if not found:
        raise UserError("The paths hold no submissions.")
    return [_sealed(submission, limits) for submission in _distinct(found, limits)]


def discover_one(path: Path, limits: Limits) -> Submission:
    """Everything under `path` is one student's, with the modules that a lone file imports."""
    path = Path(os.path.abspath(path))
    if path.is_dir():
        return _sealed(_submission(files.printable(path.name), _list_folder(path, set())), limits)
    file = _named_file(path)
    listing = [file, *_imported(file, partial(_beside, path.parent), limits)]
    return _sealed(_submission(files.split_name(file.name)[0], listing), limits)


def _list_folder(path: Path, skipped: set[str]) -> list[File]:
    if not os.access(path, os.R_OK | os.X_OK):
        raise UserError(f"{path} cannot be opened: permission denied.")
    return list(files.list_folder(str(path.resolve()), skipped))


def _named_file(path: Path) -> File:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    return files.on_disk(str(path.resolve()), path.name)  # a link that staff name is followed


class _Finder:
    def __init__(self, limits: Limits, assignment: str | None) -> None:
        self.limits, self.assignment = limits, assignment

    def folder(self, listing: list[File]) -> list[Submission]:
        """A class, perhaps with downloads or a wrapper folder in it."""
        attempts, rest = downloads.recognise(listing, self.limits)
        units = self.units(rest)
        fewest = 3 if len(units) == 1 and not attempts else None
        nested = {name: self.within(units[name], fewest) for name in units if len(units) <= FEW}
        for name, inside in nested.items():
            if all(nested.values()) or len({submission.student for submission in inside}) > 1:
                attempts += inside
                del units[name]
        return attempts + [_submission(name, unit) for name, unit in units.items()]

    def flat(self, listing: list[File]) -> list[Submission]:
        attempts, rest = downloads.recognise(listing, self.limits)
        return attempts + [_submission(name, unit) for name, unit in self.units(rest).items()]

    def within(self, unit: list[File], fewest: int | None) -> list[Submission]:
        """The students in a zip or folder, if it is a download or a class of at least `fewest`."""
        if len(unit) == 1 and files.split_name(unit[0].name)[1] == "zip" and not unit[0].packed:
            try:
                with files.opened(unit[0]) as stream:
                    unit = files.list_zip(stream, unit[0], files.MAX_DOWNLOAD_DIRECTORY_MB)
            except Unreadable:
                return []  # `load` gives the cause
        while not _is_download(inside := self.flat(unit)):
            tops = {f.name.split("/")[0] + "/" for f in unit if not _STAFF_FILE.fullmatch(f.name)}
            wrapper = tops.pop() if len(tops) == 1 else "/"
            if wrapper in ("/", "../") or not any(f.name.startswith(wrapper) for f in unit):
                return [] if fewest is None or self.is_one_students(unit, fewest) else inside
            unit = _under(wrapper, unit)
        return inside

    def is_one_students(self, listing: list[File], fewest: int) -> bool:
        """In doubt it is a class: a spare row shows, while a student merged away does not."""
        units = self.units([file for file in listing if files.is_work(file) and not file.problem])
        families = {files.family(name) for name in units}
        if _is_handout(listing):
            return True
        if self.assignment in families:
            return len(families - {""}) <= fewest and len(units) <= FEW
        return len(families) < fewest and len(units) <= FEW

    def units(self, listing: list[File]) -> Units:
        """Files by student: a subfolder's name, or a loose file's stem."""
        units: Units = defaultdict(list)
        owners = {}
        for file in listing:
            if file.name.startswith("../") or not _STAFF_FILE.fullmatch(file.name):
                top, slash, rest = file.name.lstrip("/").partition("/")
                owner = owners[file.name] = top if slash else files.split_name(top)[0] or top
                if slash and not (rest or file.problem):
                    units[owner] += []
                else:
                    units[owner].append(replace(file, name=rest or file.name) if slash else file)
        notebooks = [f for f in listing if files.split_name(f.name)[1] in ("notebook", "zip")]
        if len(notebooks) == 1 and notebooks[0].name in owners and "/" not in notebooks[0].name:
            # Among several notebooks, an import could as well be of a classmate's script.
            scripts = {file.name: file for file in listing if file.name in owners}
            mine = owners[notebooks[0].name]
            for helper in _imported(notebooks[0], scripts.get, self.limits):
                if owners[helper.name] != mine:
                    units.pop(owners[helper.name], None)
                    units[mine].append(helper)
        return units


def _under(folder: str, listing: list[File]) -> list[File]:
    inside = (file for file in listing if file.name.startswith(folder) and file.name != folder)
    return [replace(file, name=file.name.removeprefix(folder)) for file in inside]


def _families(listing: list[File]) -> set[str]:
    return {files.family(files.split_name(f.name)[0]) for f in listing if files.is_work(f)}


def _is_download(submissions: list[Submission]) -> bool:
    return any(submission.lms for submission in submissions)


def _is_handout(listing: list[File]) -> bool:
    notebooks = sum(files.split_name(file.name)[1] in ("notebook", "zip") for file in listing)
    return notebooks <= FEW and any(_OWN_FOLDER.match(file.name) for file in listing)


def _beside(folder: Path, name: str) -> File | None:
    """Looked up by name, not listed: the folder may be somebody's whole home."""
    path = str(folder.resolve() / name)
    real = os.path.isfile(path) and os.path.realpath(path) == path
    return files.on_disk(path, name) if real else None


def _imported(main: File, find: Callable[[str], File | None], limits: Limits) -> list[File]:
    def read(name: str) -> bytes | None:
        return files.read(file, limits) if name != main.name and (file := find(name)) else None

    if files.split_name(main.name)[1] not in ("notebook", "script"):
        return []
    try:
        names = follow_imports(read_cells(files.read(main, limits), main.name), read)
    except Unreadable:
        return []  # `load` gives the cause
    return [file for name in names if (file := find(name))]


def _submission(student: str, listing: Sequence[File]) -> Submission:
    # Only the order of a zip's dates is kept, so that zipping a class again regrades nobody.
    dates = sorted({f.order for f in listing if files.split_name(f.name)[1] == "notebook"})
    rank = {date: number for number, date in enumerate(dates)}
    own = tuple(replace(f, order=rank.get(f.order, 0)) if f.order else f for f in listing)
    return Submission(student.strip() or "_", "", files=own)


def _distinct(found: list[tuple[Path, Submission]], limits: Limits) -> Iterator[Submission]:
    """Namesakes from different paths may be different people, so each keeps a row."""
    plain = {s.files or s.student: (path, s) for path, s in found if not s.lms}
    attempts = downloads.latest((s for _, s in found if s.lms), limits)
    everyone = [*((s.lms, s) for s in attempts), *((p.name, s) for p, s in plain.values())]
    counts = Counter(submission.student for _, submission in everyone)
    taken = set(counts)
    for origin, submission in sorted(everyone, key=lambda pair: (pair[1].student, pair[0])):
        if counts[submission.student] > 1:
            student = f"{submission.student} ({files.printable(origin)})"
            while student in taken:
                student += "+"
            taken.add(student)
            note = f"{counts[submission.student]} submissions are named {submission.student}."
            submission = replace(submission, student=student, notes=(*submission.notes, note))
        yield submission


def _sealed(submission: Submission, limits: Limits) -> Submission:
    if problem := submission.problem or files.excess(submission.files, limits):
        return replace(submission, digest=problem, problem=problem, files=())
    return replace(submission, digest=files.digest(submission.files, limits))
