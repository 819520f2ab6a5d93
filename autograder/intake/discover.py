"""Decide whose files are whose. Imports the rest of intake."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ..errors import UserError
from ..limits import Limits
from . import files
from .submission import File, Submission


def discover(
    paths: Sequence[Path], limits: Limits, exclude: Sequence[Path] = (), *, assignment: str = ""
) -> list[Submission]:
    units: dict[str, list[File]] = {}
    for path in paths:
        for file in _listing(path, exclude):
            top, slash, rest = file.name.partition("/")
            units.setdefault(top if slash else files.split_name(top)[0], []).append(
                replace(file, name=rest or file.name)
            )
    return [Submission(s, files.digest(f, limits), files=tuple(f)) for s, f in units.items()]


def discover_one(path: Path, limits: Limits) -> Submission:
    listing = _listing(path, ())
    return Submission(
        files.split_name(path.name)[0], files.digest(listing, limits), files=tuple(listing)
    )


def _listing(path: Path, exclude: Sequence[Path]) -> list[File]:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if path.is_dir():
        return list(files.list_folder(str(path.resolve()), {str(p.resolve()) for p in exclude}))
    return [files.on_disk(str(path.resolve()), path.name)]
