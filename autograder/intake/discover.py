"""Decide whose files are whose, in folders, zips and loose files. Imports the rest of intake."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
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
    """Every attempt of everyone. Several may bear one name: see `filing`.

    The name of the `assignment` helps to tell one student's zip from a small class's.
    """
    finder = _Finder(limits, files.family(assignment) or None)
    skipped = {str(path.resolve()) for path in exclude}
    given = [Path(path) for path in dict.fromkeys(map(os.path.abspath, paths))]
    listings = {
        path: _list_folder(path, skipped) if path.is_dir() else [_named_file(path)]
        for path in given
        if len(given) == 1 or str(path.resolve()) not in skipped
    }
    found = finder.take_downloads(listings) if len(listings) > 1 else []

    loose: dict[Path, list[File]] = defaultdict(list)
    # `grade class/*` names each student's folder, and each holds a notebook of one name.
    small = {
        path: _families(listing)
        for path, listing in listings.items()
        if len(given) > 1 and path.is_dir() and finder.is_one_students(listing, 2)
    }
    seen = Counter(family for families in small.values() for family in families)
    for path, listing in listings.items():
        if path.is_dir():
            inside = finder.folder(listing)
            alike = any(n == finder.assignment or seen[n] > 1 for n in small.get(path, ()))
            if not _is_download(inside) and (alike or _is_handout(listing)):
                inside = [_submission(files.printable(path.name), listing)]
            if not inside:
                raise UserError(f"{path} holds no submissions.")
        elif not (inside := finder.within(finder.unzipped(listing), 2)):
            loose[path.parent] += listing
        found += [(path, submission) for submission in inside]
    for folder, listing in loose.items():
        if len(listing) == 1 and len(list(folder.glob("*.[iI][pP][yY][nN][bB]*"))) == 1:
            listing += _imported(listing[0], partial(_beside, folder), limits)
        inside = finder.flat(listing)
        if len(given) == 1 and not inside:  # named alone, even a roster was meant to be graded
            inside = [_submission(listing[0].name, listing)]
        found += [(folder, submission) for submission in inside]
    if not found:
        raise UserError("The paths hold no submissions.")
    return [_sealed(submission, limits) for submission in _placed(found)]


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

    def take_downloads(self, listings: dict[Path, list[File]]) -> list[tuple[Path, Submission]]:
        """Take out the paths that are pieces of one download, as `grade download/*` names them."""
        siblings: dict[Path, list[File]] = defaultdict(list)
        for path, listing in listings.items():
            prefix = f"{files.printable(path.name)}/" if path.is_dir() else ""
            siblings[path.parent] += [replace(f, name=prefix + f.name) for f in listing]
        found, left = [], {}
        for parent, listing in siblings.items():
            attempts, rest = downloads.recognise(listing, self.limits)
            found += [(parent, attempt) for attempt in attempts]
            left[parent] = {file.name.split("/")[0] for file in rest}
        for path in list(listings):
            if listings[path] and files.printable(path.name) not in left[path.parent]:
                del listings[path]
        return found

    def folder(self, listing: list[File]) -> list[Submission]:
        """A class, perhaps with downloads or a wrapper folder in it."""
        attempts, rest = downloads.recognise(listing, self.limits)
        units = self.units(rest)
        if len(units) > FEW:
            classes = self.downloads_among(units)
        else:
            is_alone = len(units) == 1 and not attempts
            folders = {file.name.split("/")[0] for file in rest if "/" in file.name}
            classes = self.classes_among(units, folders, 3 if is_alone else None)
        attempts += [submission for inside in classes.values() for submission in inside]
        return attempts + [_submission(name, units[name]) for name in units if name not in classes]

    def downloads_among(self, units: Units) -> dict[str, list[Submission]]:
        """Among many students' work, only an LMS's download is a class."""
        found = {}
        for name, unit in units.items():
            inside = self.flat(self.unzipped(unit))
            if len({submission.student for submission in inside if submission.lms}) > 1:
                found[name] = inside
        return found

    def classes_among(
        self, units: Units, folders: set[str], fewest: int | None
    ) -> dict[str, list[Submission]]:
        """Of a few zips and folders, those that hold several students, or all if each holds any."""
        found = {}
        for name, unit in units.items():
            listing = self.unzipped(unit)
            if not listing and name in folders:
                listing = unit
            found[name] = self.within(listing, fewest)
        if all(found.values()):
            return found
        return {name: own for name, own in found.items() if len({s.student for s in own}) > 1}

    def flat(self, listing: list[File]) -> list[Submission]:
        attempts, rest = downloads.recognise(listing, self.limits)
        return attempts + [_submission(name, unit) for name, unit in self.units(rest).items()]

    def unzipped(self, unit: list[File]) -> list[File]:
        """What a lone zip holds; nothing for anything else."""
        if len(unit) == 1 and files.split_name(unit[0].name)[1] == "zip":
            with suppress(Unreadable), files.opened(unit[0]) as stream:  # `load` gives the cause
                return files.list_zip(stream, unit[0], files.MAX_DOWNLOAD_DIRECTORY_MB)
        return []

    def within(self, unit: list[File], fewest: int | None) -> list[Submission]:
        """The students in a zip or folder, if it is a download or a class of at least `fewest`."""
        while not _is_download(inside := self.flat(unit)):
            tops = {f.name.split("/")[0] + "/" for f in unit if not _STAFF_FILE.fullmatch(f.name)}
            wrapper = tops.pop() if len(tops) == 1 else "/"
            if wrapper in ("/", "../") or not any(f.name.startswith(wrapper) for f in unit):
                is_class = fewest is not None and not self.is_one_students(unit, fewest)
                return inside if is_class else []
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
        units: Units = {}
        owners = {}
        for file in listing:
            if file.name.startswith("../") or not _STAFF_FILE.fullmatch(file.name):
                top, slash, rest = file.name.lstrip("/").partition("/")
                owner = owners[file.name] = top if slash else files.split_name(top)[0] or top
                own = units.setdefault(owner, [])  # an empty folder is a student's too
                if not slash:
                    own.append(file)
                elif rest or file.problem:
                    own.append(replace(file, name=rest or file.name))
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
    """With room for the template and one renamed copy; more may be a class's, put beside it."""
    if not any(_OWN_FOLDER.match(file.name) for file in listing):
        return False
    return len(_families([f for f in listing if ".ipynb" in f.name.lower()]) - {""}) <= 2


def _beside(folder: Path, name: str) -> File | None:
    """Looked up by name, not listed: the folder may be somebody's whole home."""
    path = str(folder.resolve() / name)
    real = os.path.isfile(path) and os.path.realpath(path) == path
    return files.on_disk(path, name) if real else None


def _imported(main: File, find: Callable[[str], File | None], limits: Limits) -> list[File]:
    def read(name: str) -> bytes | None:
        file = find(name)
        return files.read(file, limits) if file and name != main.name else None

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


def _placed(found: list[tuple[Path, Submission]]) -> Iterator[Submission]:
    """Each with its `source`, and once, however many of the paths lead to it."""
    placed = {}
    for path, submission in found:
        is_own_folder = not submission.lms and files.printable(path.name) == submission.student
        source = files.printable(str(path.parent if is_own_folder else path))
        placed[submission] = replace(submission, source=source)
    students = defaultdict(set)
    for submission in placed.values():
        students[submission.source].add(submission.student)
    for submission in sorted(placed.values(), key=lambda s: (s.student, s.source)):
        yield replace(submission, among_others=len(students[submission.source]) > 1)


def _sealed(submission: Submission, limits: Limits) -> Submission:
    submission = replace(
        submission,
        dated=max((file.dated for file in submission.files), default=0),
        zipped=any(file.packed for file in submission.files),
    )
    if problem := submission.problem or files.excess(submission.files, limits):
        return replace(submission, digest=problem, problem=problem, files=())
    own = tuple(sorted(submission.files, key=lambda file: (file.name, file.order)))
    digest, contents = files.digests(own, limits)
    return replace(submission, digest=digest, contents=contents, files=own)
